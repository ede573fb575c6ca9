daemon_deps = [libhandoff, libsystemd, threads]

# Modules that unit tests link too.
daemon_include = include_directories('.')
alert_sources = files('alert.c', 'alert-entry.c', 'alert-sink.c')
guardian_sources = files('guardian.c')
