/** What the package answers about a seeded match, in Node or in a browser. */
export async function answers(open, source, seeks) {
  const match = await open(source);
  const seek = (query) => {
    try {
      return match.seek(query);
    } catch (problem) {
      return problem.code;
    }
  };
  const lists = Object.fromEntries(["durations", "spans", "marks", "periods"].map((name) => [name, match[name]()]));
  return { answers: seeks.map(seek), ...lists };
}
