formats_sources = files(
  'answers/answers.c',
  'answers/chapters.c',
  'answers/plain_position.c',
  'answers/question.c',
  'answers/seek_columns.c',
  'answers/seeker.c',
  'answers/table.c',
  'answers/video_link.c',
  'answers/warnings.c',
  'records/annotation.c',
  'records/claims.c',
  'records/csv.c',
  'records/csv_annotations.c',
  'records/edits.c',
  'records/formats.c',
  'records/json_annotations.c',
  'records/json_records.c',
  'records/plain_record.c',
  'records/reading.c',
  'records/tkl.c',
  'text/cells.c',
  'text/fields.c',
  'text/json.c',
)

formats = static_library('formats', formats_sources, dependencies: [timeline_inside, jansson])
formats_dep = declare_dependency(link_with: formats, dependencies: [timeline_inside, jansson])
