/** The driver for JavaScript (conformance.py), in Node or in a browser. */
const POSITION = `epoch session_us frame recorded_frame next_frame match_us logic_us utc phase paused superseded
  recorded_us period elapsed_us hud_us hud_label`.split(/\s+/);

const joined = (values) =>
  values.map((value) => (value === true ? "True" : value === false ? "False" : value)).join("|");
const position = (at) => joined(POSITION.map((name) => at[name]));

function seek(match, line) {
  const [clock, value, within, snap] = line.split("|");
  const query = { [clock === "frame" ? clock : `${clock}_us`]: Number(value), snap: snap === "True" || undefined };
  try {
    return position(
      match.seek({ ...query, [["elapsed", "hud"].includes(clock) ? "period" : "epoch"]: within || undefined }),
    );
  } catch (problem) {
    return problem.code;
  }
}

export function drive(match, seeks) {
  const items = [...match.spans(), ...match.marks(), ...match.periods()];
  return [
    ...seeks
      .trim()
      .split("\n")
      .map((line) => seek(match, line)),
    ...items.flatMap((item) => [joined([item.label, item.length_us ?? item.played_us ?? 0]), position(item)]),
    joined(Object.values(match.durations())),
  ].join("\n");
}
