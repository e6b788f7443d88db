/** The manual's requests, through a client that is generated from the description. It must compile, and then run. */
import createClient from "openapi-fetch";
import type { paths } from "./openapi.d.mts";

export async function follow(baseUrl: string): Promise<unknown[]> {
  const client = createClient<paths>({ baseUrl });
  const path = { id: "final" };
  const records = [
    { frame: 0, session_s: 0, utc: "2026-03-01T20:00:00Z", event: "start" },
    { frame: 230400, session_s: 3600 },
  ];
  const receipt = await client.POST("/v1/matches/{id}/records", { params: { path, query: { seq: 0 } }, body: records });
  const video = await client.PUT("/v1/matches/{id}/videos/{name}", {
    params: { path: { ...path, name: "vod" } },
    body: { url: "https://youtu.be/VIDEO", length: "2:00:00", points: [{ video: "0:05", match: "0:00" }] },
  });
  const one = await client.GET("/v1/matches/{id}/seek", { params: { path, query: { match: "40:00", in: "vod" } } });
  const many = await client.POST("/v1/matches/{id}/seek", { params: { path }, body: [{ frame: 64 }, { frame: -5 }] });
  const answers = many.data?.answers.map((answer) => ("code" in answer ? answer.code : answer.match_us));
  return [receipt.data?.records, video.data?.ignored, one.data?.video_us, answers];
}
