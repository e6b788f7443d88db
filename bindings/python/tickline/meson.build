# The build folder gets the whole package, so that it can be imported from there and zipped as it is.
exports = meson.current_source_dir() / '../../bridge/exports.map'
python_package = [shared_module('library', '../../bridge/bridge.c', '../../bridge/clock.c', name_prefix: '_',
                                dependencies: [formats_dep, recorder_inside], link_whole: [recorder, timeline],
                                link_args: '-Wl,--version-script=' + exports, link_depends: exports,
                                build_rpath: '$ORIGIN')]
foreach name : ['__init__.py', '_answers.py', '_archive.py', '_arrays.py', '_native.py', '_recorder.py', '_timeline.py',
                'py.typed']
  python_package += import('fs').copyfile(name)
endforeach
alias_target('python', python_package)
