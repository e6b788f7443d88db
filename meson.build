project('tickline', 'c',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=release'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', '-DTL_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wshadow', '-Wconversion', '-Wmissing-prototypes', '-Wstrict-prototypes',
                             '-Wno-missing-field-initializers', '-Wno-overlength-strings'),
  language: 'c')

public = include_directories('include', 'timeline/clock')
private = [include_directories('.'), public]

# On its own the project builds everything. Inside a game it builds only what the game asks for.
on_windows = host_machine.system() == 'windows'
with_program = get_option('program').disable_auto_if(meson.is_subproject() or on_windows).allowed()
with_python = get_option('python').disable_auto_if(not with_program).allowed()
upload = get_option('upload').disable_auto_if(meson.is_subproject() and not with_program)

zlib = dependency('zlib')
threads = dependency('threads')
if on_windows
  transport = cc.find_library('winhttp', required: upload)
else
  transport = dependency('libcurl', version: '>=7.87', required: with_program ? true : upload)
endif
jansson = dependency('jansson', version: '>=2.14', required: with_program ? true : upload)

subdir('base')
subdir('system')
subdir('timeline')
subdir('client')
subdir('recorder')

if with_program or with_python
  subdir('formats')
endif

subdir('bindings')

if with_program
  subdir('store')
  subdir('http')
  subdir('cli')
  tickline = executable('tickline', 'cli/main.c', dependencies: cli_dep, install: true)
endif

if not meson.is_subproject()
  subdir('packaging')
endif

cmocka = dependency('cmocka', required: with_program ? get_option('tests') : false)
if with_program and cmocka.found()
  subdir('examples')
  subdir('tests')
endif
