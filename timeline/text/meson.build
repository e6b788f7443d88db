text_sources = files(
  'answers.c', 'cells.c', 'chapters.c', 'claims.c', 'csv.c', 'fields.c', 'json.c', 'json_records.c', 'plain.c',
  'question.c', 'reading.c', 'seeker.c', 'table.c', 'video_link.c',
)

text = static_library('text', text_sources, dependencies: [timeline_inside, jansson])
text_dep = declare_dependency(link_with: text, dependencies: [timeline_inside, jansson])
