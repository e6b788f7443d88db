# Node supplies the functions of its API when it loads the module.
exports = meson.current_source_dir() / 'exports.map'
alias_target('node', shared_module('recorder', 'pool.c', 'recorder.c', 'values.c', name_prefix: '', name_suffix: 'node',
                                   c_args: ['-isystem', get_option('node_api'), '-DNAPI_VERSION=8'],
                                   dependencies: recorder_inside, build_rpath: '$ORIGIN', link_depends: exports,
                                   link_args: ['-Wl,--version-script=' + exports, '-Wl,-z,nodelete']))
