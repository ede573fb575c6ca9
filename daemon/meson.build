daemon_deps = [libhandoff, libsystemd, threads]
