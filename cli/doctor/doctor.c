#include "doctor/doctor.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/fanotify.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/io.h"
#include "base/strv.h"
#include "common/format.h"
#include "common/globs.h"
#include "sandbox/probe.h"

#define KERNEL_BASELINE "6.1"
#define INOTIFY_WATCHES_MIN 65536
#define INOTIFY_INSTANCES_MIN 128

void doctor_report(Doctor *doctor, const char *check, Severity severity, const char *remedy, const char *format, ...) {
        static const char *const names[] = {"ok", "skipped", "warning", "error"};
        char message[2 * PATH_MAX];
        va_list ap;

        va_start(ap, format);
        vsnprintf(message, sizeof message, format, ap);
        va_end(ap);

        if (severity > doctor->worst)
                doctor->worst = severity;
        if (json_array_append_new(doctor->findings,
                                  json_pack("{sssssoso}", "check", check, "status", names[severity], "message",
                                            json_from_text(message), "remedy", json_from_text(remedy))) < 0)
                doctor->out_of_memory = true;
}

/* -1 if there is no such setting. */
static long read_number(const char *path) {
        _cleanup_(buffer_done) Buffer text = {0};

        return io_read_file(AT_FDCWD, path, 4096, &text) < 0 ? -1 : strtol(buffer_string(&text), NULL, 10);
}

static bool file_says(const char *path, const char *words) {
        _cleanup_(buffer_done) Buffer text = {0};

        return io_read_file(AT_FDCWD, path, 1 << 20, &text) >= 0 && strstr(buffer_string(&text), words);
}

static void check_fanotify(Doctor *doctor, const char *release) {
        /* A group with no mark is told of nothing, and so holds up nothing. */
        _cleanup_close_ int group = fanotify_init(FAN_CLASS_CONTENT | FAN_CLOEXEC, O_RDONLY);
        int error = group < 0 ? errno : 0;
        char config[PATH_MAX];

        snprintf(config, sizeof config, "/boot/config-%s", release);
        if (error == ENOSYS || file_says(config, "CONFIG_FANOTIFY_ACCESS_PERMISSIONS is not set"))
                doctor_report(doctor, "kernel", SEVERITY_ERROR, "boot a kernel with CONFIG_FANOTIFY_ACCESS_PERMISSIONS",
                              "fanotify cannot hold an open here, so files can only be flagged");
        else if (error != 0 && geteuid() == 0)
                doctor_report(doctor, "kernel", SEVERITY_ERROR, "run handoffd on the host, and not in a container",
                              "even root may not use fanotify here: %s", strerror(error));
        else
                doctor_report(doctor, "kernel", SEVERITY_OK, NULL, "fanotify is there");
}

void doctor_check_kernel(Doctor *doctor) {
        struct utsname system = {0};

        uname(&system);
        if (strverscmp(system.release, KERNEL_BASELINE) < 0)
                doctor_report(doctor, "kernel", SEVERITY_ERROR, "boot Linux " KERNEL_BASELINE " or later",
                              "Linux %s is too old", system.release);
        else
                doctor_report(doctor, "kernel", SEVERITY_OK, NULL, "Linux %s", system.release);

        check_fanotify(doctor, system.release);

        if (file_says("/proc/net/connector", "cn_proc"))
                doctor_report(doctor, "kernel", SEVERITY_OK, NULL, "process events are there");
        else
                doctor_report(doctor, "kernel", SEVERITY_WARNING,
                              "run handoffd on the host, under a kernel with CONFIG_PROC_EVENTS",
                              "no process events are in sight; without them, a process can slip out of its run");
}

static void check_inotify_limit(Doctor *doctor, const char *name, long wanted) {
        char path[PATH_MAX], remedy[256];
        long limit;

        snprintf(path, sizeof path, "/proc/sys/fs/inotify/%s", name);
        snprintf(remedy, sizeof remedy, "sudo sysctl fs.inotify.%s=%ld, and keep it in /etc/sysctl.d", name, wanted);
        limit = read_number(path);

        if (limit < 0)
                doctor_report(doctor, "inotify", SEVERITY_WARNING, "boot a kernel with CONFIG_INOTIFY_USER",
                              "%s is missing, so what fanotify cannot cover goes unwatched", path);
        else if (limit < wanted)
                doctor_report(doctor, "inotify", SEVERITY_WARNING, remedy,
                              "%s is only %ld, which matters where fanotify cannot be used", name, limit);
        else
                doctor_report(doctor, "inotify", SEVERITY_OK, NULL, "%s is %ld", name, limit);
}

void doctor_check_inotify(Doctor *doctor) {
        check_inotify_limit(doctor, "max_user_watches", INOTIFY_WATCHES_MIN);
        check_inotify_limit(doctor, "max_user_instances", INOTIFY_INSTANCES_MIN);
}

static bool is_permission_group(const char *pid, int fd_dir, const char *fd) {
        char link[64] = "", path[PATH_MAX], info[512] = "";
        _cleanup_close_ int file = -1;
        const char *flags;

        if (readlinkat(fd_dir, fd, link, sizeof link - 1) < 0 || !streq(link, "anon_inode:[fanotify]"))
                return false;

        snprintf(path, sizeof path, "/proc/%s/fdinfo/%s", pid, fd);
        file = open(path, O_RDONLY | O_CLOEXEC);
        if (file < 0 || read(file, info, sizeof info - 1) < 0)
                return false;

        flags = strstr(info, "fanotify flags:");
        return flags &&
               strtoul(flags + strlen("fanotify flags:"), NULL, 16) & (FAN_CLASS_CONTENT | FAN_CLASS_PRE_CONTENT);
}

static bool is_listener(const char *pid) {
        _cleanup_(closedirp) DIR *fds = NULL;
        char path[PATH_MAX];

        snprintf(path, sizeof path, "/proc/%s/fd", pid);
        fds = opendir(path);
        for (const struct dirent *entry; fds && (entry = readdir(fds));)
                if (is_permission_group(pid, dirfd(fds), entry->d_name))
                        return true;
        return false;
}

static void report_listener(Doctor *doctor, const char *pid) {
        char path[PATH_MAX], exe[PATH_MAX] = "";

        snprintf(path, sizeof path, "/proc/%s/exe", pid);
        doctor_report(doctor, "listeners", SEVERITY_WARNING,
                      "exempt handoffd and /var/lib/handoff in that program's settings, or stop it",
                      "%s (pid %s) also decides on opens; two that wait for each other stall both",
                      readlink(path, exe, sizeof exe - 1) < 0 ? "a program" : exe, pid);
}

void doctor_check_listeners(Doctor *doctor, pid_t daemon) {
        _cleanup_(closedirp) DIR *proc = geteuid() == 0 ? opendir("/proc") : NULL;
        bool found = false;

        if (!proc) {
                doctor_report(doctor, "listeners", SEVERITY_SKIPPED, "sudo handoff doctor",
                              "only root can see which other programs decide on opens");
                return;
        }

        for (const struct dirent *entry; (entry = readdir(proc));) {
                long pid = strtol(entry->d_name, NULL, 10);

                if (pid > 0 && pid != daemon && is_listener(entry->d_name)) {
                        report_listener(doctor, entry->d_name);
                        found = true;
                }
        }
        if (!found)
                doctor_report(doctor, "listeners", SEVERITY_OK, NULL, "no other program decides on opens");
}

/* Connecting could start a service or be logged as an attack, and the permissions tell as much. */
static bool check_socket(Doctor *doctor, const char *path) {
        struct stat st;

        if (stat(path, &st) < 0 || !S_ISSOCK(st.st_mode) || access(path, W_OK) < 0)
                return false;

        doctor_report(doctor, "sockets", SEVERITY_WARNING,
                      st.st_uid == getuid() || st.st_mode & S_IWOTH
                              ? "start agents with 'handoff run --sandbox'"
                              : "start agents with 'handoff run --sandbox', or leave the socket's group",
                      "your agents can reach %s, which acts outside their run", FORMAT_PATH(path));
        return true;
}

void doctor_check_sockets(Doctor *doctor, const Policy *policy) {
        const char *ssh_agent = getenv("SSH_AUTH_SOCK");
        _cleanup_(strv_freep) char **paths = NULL;
        bool found = false;

        STRV_FOREACH(pattern, policy_settings(policy)->sockets)
                if (globs_find(*pattern, getenv("HOME") ?: "", &paths) < 0)
                        doctor->out_of_memory = true;
        if (ssh_agent && !strv_contains(paths, ssh_agent) && strv_add(&paths, ssh_agent) < 0)
                doctor->out_of_memory = true;

        STRV_FOREACH(path, paths)
                found |= check_socket(doctor, *path);
        if (!found)
                doctor_report(doctor, "sockets", SEVERITY_OK, NULL, "your agents can reach no privileged socket");
}

void doctor_check_sandbox(Doctor *doctor) {
        ProbeFailure failure;

        if (probe_find_failure(&failure))
                doctor_report(doctor, "sandbox", SEVERITY_WARNING, failure.remedy,
                              "'handoff run --sandbox' cannot work: %s", failure.problem);
        else if (geteuid() == 0 && probe_users_are_restricted())
                doctor_report(doctor, "sandbox", SEVERITY_SKIPPED, "run 'handoff doctor' as the user who starts agents",
                              "bubblewrap works for root, but other users' namespaces are restricted");
        else
                doctor_report(doctor, "sandbox", SEVERITY_OK, NULL, "bubblewrap works");

        if (read_number("/proc/sys/dev/tty/legacy_tiocsti") == 1)
                doctor_report(doctor, "sandbox", SEVERITY_WARNING,
                              "sudo sysctl dev.tty.legacy_tiocsti=0, and keep it in /etc/sysctl.d",
                              "an agent with no sandbox can type into the terminal that it runs in");
}
