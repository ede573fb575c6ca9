project('handoff', 'c',
        version : '0.2.0',
        license : 'MIT',
        meson_version : '>= 1.0',
        default_options : ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'b_pie=true',
                           'prefix=/usr'])

cc = meson.get_compiler('c')

add_project_arguments('-D_GNU_SOURCE', '-DHANDOFF_VERSION="@0@"'.format(meson.project_version()),
                      cc.get_supported_arguments('-Wno-unused-parameter', '-Wno-missing-field-initializers',
                                                 '-fstack-protector-strong', '-fstack-clash-protection'),
                      language : 'c')
add_project_link_arguments(cc.get_supported_link_arguments('-Wl,-z,relro,-z,now'), language : 'c')

# For the product's own source. -Dwerror=true, which CI sets, makes them errors.
strict_args = cc.get_supported_arguments(
        '-Wconversion', '-Wsign-conversion', '-Wshadow', '-Wformat=2', '-Wstrict-prototypes',
        '-Wmissing-prototypes', '-Wold-style-definition', '-Wwrite-strings', '-Wvla', '-Wundef',
        '-Wimplicit-fallthrough', '-Wpointer-arith')

libsystemd = dependency('libsystemd')
libyaml = dependency('yaml-0.1')
sqlite = dependency('sqlite3')
jansson = dependency('jansson')
nettle = dependency('nettle')
threads = dependency('threads')

subdir('policy')
subdir('lib')
if get_option('b_coverage')
        libhandoff = declare_dependency(dependencies : libhandoff, sources : files('tests/coverage-flush.c'),
                                        link_args : '-Wl,--wrap=_exit,--wrap=setrlimit64')
endif
subdir('daemon')
subdir('cli')
subdir('editors/vscode')
subdir('systemd')
subdir('completions')
subdir('docs/man')
if get_option('tests')
        subdir('tests')
endif
