install_headers('../include/tickline/timeline.h', '../include/tickline/recorder.h', subdir: 'tickline')
install_headers('../timeline/clock/tickline_clock.h', '../timeline/clock/tickline_audit.h')

# The shared recorder holds its own copy of the timeline's insides, so that neither library has to export them.
shared_libraries = []
foreach name, parts : {'tickline': [timeline, []], 'tickline-recorder': [recorder, timeline]}
  exports = meson.current_source_dir() / name + '.map'
  shared_libraries += shared_library(
    name, link_whole: parts[0], link_with: parts[1], link_args: '-Wl,--version-script=' + exports,
    link_depends: exports, install: true,
    kwargs: on_windows ? {'name_prefix': ''} : {'version': meson.project_version(), 'soversion': 0})
endforeach

pkgconfig = import('pkgconfig')
pkgconfig.generate(name: 'tickline', description: 'Converts between frames, session time, match time and UTC',
                   libraries: ['-L${libdir}', '-ltickline'], libraries_private: ['-lz'] + (on_windows ? [] : '-pthread'))
pkgconfig.generate(name: 'tickline-recorder', description: 'Records a game match into a timeline', requires: 'tickline',
                   libraries: ['-L${libdir}', '-ltickline-recorder'],
                   libraries_private: uploads ? ['-ldl', '-ljansson'] : [])

if with_program
  if meson.can_run_host_binaries()
    custom_target(output: 'tickline.1', command: executable('manual', 'manual.c', dependencies: cli_dep), capture: true,
                  install: true, install_dir: get_option('mandir') / 'man1')
  endif
  install_data('completion.bash', rename: 'tickline', install_dir: get_option('datadir') / 'bash-completion/completions')
  configure_file(input: 'tickline.service.in', output: 'tickline.service', install_dir: 'lib/systemd/system',
                 configuration: {'bindir': get_option('prefix') / get_option('bindir')})
  install_data('../CHANGELOG.md', install_dir: get_option('datadir') / 'doc/tickline')
  install_subdir('../docs', install_dir: get_option('datadir') / 'doc/tickline')
  install_data('../README.md', install_dir: get_option('datadir') / 'doc/tickline')
endif
