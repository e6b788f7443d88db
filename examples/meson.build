examples = [
  executable('game_loop', 'game_loop.c', dependencies: tickline_recorder_dep),
  executable('replay_seek', 'replay_seek.c', dependencies: tickline_dep),
  executable('room_server', 'room_server.c', dependencies: tickline_recorder_dep),
  executable('sample_match', 'sample_match.c', dependencies: tickline_recorder_dep),
  executable('udp_server', 'udp_server.c', dependencies: tickline_recorder_dep),
  executable('udp_client', 'udp_client.c', '../timeline/clock/tickline_clock.c', include_directories: '../timeline/clock'),
]
