#include "report/notice-terminal.h"

#include <fcntl.h>
#include <linux/major.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <termios.h>

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/io.h"
#include "proc/procfs.h"

#define ANCESTORS_MAX 64
#define STATUS_MAX (1 << 16)
#define VIRTUAL_CONSOLES 64

/* Serial lines are left out: opening or closing one can wait for the hardware. */
static bool is_screen(dev_t device) {
        if (major(device) == TTY_MAJOR)
                return minor(device) < VIRTUAL_CONSOLES;
        return major(device) >= UNIX98_PTY_SLAVE_MAJOR &&
               major(device) < UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT;
}

/* An O_PATH descriptor for what a process has open as `fd`, if that is `device`. It could as well be a file
 * whose server never answers, so only cached attributes are asked for. */
static int pin_device(pid_t pid, int fd, dev_t device, struct statx *ret) {
        _cleanup_close_ int place = -1;
        char name[16];

        snprintf(name, sizeof name, "fd/%d", fd);
        place = procfs_open(pid, name, O_PATH);
        if (place < 0)
                return place;
        if (statx(place, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_UID, ret) < 0)
                return negative_errno();
        if (!S_ISCHR(ret->stx_mode) || makedev(ret->stx_rdev_major, ret->stx_rdev_minor) != device)
                return -ENOTTY;
        return take_fd(&place);
}

/* The number alone does not say which devpts mount is meant, so the terminal is reached through a descriptor
 * of the process or, where all of its own are redirected, of an ancestor. */
static int pin_terminal(ProcStat job, struct statx *ret) {
        dev_t device = job.terminal;

        for (int depth = 0; depth < ANCESTORS_MAX && job.terminal == device; depth++) {
                for (int fd = STDERR_FILENO; fd >= STDIN_FILENO; fd--) {
                        int place = pin_device(job.pid, fd, device, ret);

                        if (place >= 0)
                                return place;
                }
                if (procfs_stat(job.parent, &job) < 0)
                        break;
        }
        return -ENOTTY;
}

int terminal_open(pid_t pid, uid_t owner, Terminal *ret) {
        _cleanup_close_ int place = -1;
        struct statx st = {0};
        ProcStat job;
        int r;

        r = procfs_stat(pid, &job);
        if (r < 0)
                return r;
        if (!is_screen(job.terminal))
                return -ENOTTY;

        place = pin_terminal(job, &st);
        if (place < 0 || st.stx_uid != owner)
                return -ENOTTY;

        r = io_reopen(place, O_WRONLY | O_NONBLOCK | O_NOCTTY);
        if (r < 0)
                return r;

        *ret = (Terminal){r, job.terminal, makedev(st.stx_dev_major, st.stx_dev_minor), job.group};
        return 0;
}

void terminal_done(Terminal *terminal) {
        closep(&terminal->fd);
}

static ssize_t write_unstoppably(int fd, const Buffer *text) {
        sigset_t stop, saved;
        ssize_t n;

        /* Started in the background of this very terminal, under `stty tostop`, we would be stopped. */
        sigemptyset(&stop);
        sigaddset(&stop, SIGTTOU);
        pthread_sigmask(SIG_BLOCK, &stop, &saved);
        n = write(fd, text->data, text->size);
        pthread_sigmask(SIG_SETMASK, &saved, NULL);
        return n;
}

int terminal_write(const Terminal *terminal, const char *text) {
        _cleanup_(buffer_done) Buffer out = {0};
        struct termios mode;
        bool raw;

        if (tcgetattr(terminal->fd, &mode) < 0)
                return negative_errno();

        raw = !(mode.c_oflag & OPOST) || !(mode.c_oflag & ONLCR);
        for (const char *p = text; *p; p++) {
                if (*p == '\n' && raw)
                        buffer_putc(&out, '\r');
                buffer_putc(&out, *p);
        }
        if (buffer_error(&out) < 0)
                return -ENOMEM;

        return write_unstoppably(terminal->fd, &out) == (ssize_t) out.size ? 0 : -EAGAIN;
}

bool terminal_is_behind(const Terminal *terminal, pid_t pid, int fd) {
        struct statx st = {0};
        _cleanup_close_ int place = pin_device(pid, fd, terminal->device, &st);

        return place >= 0 && makedev(st.stx_dev_major, st.stx_dev_minor) == terminal->instance;
}

/* The eldest ancestor in the same process group: the command that a shell started, or the shell itself. */
static ProcStat job_head(ProcStat job) {
        ProcStat parent;

        for (int depth = 0; depth < ANCESTORS_MAX; depth++) {
                if (procfs_stat(job.parent, &parent) < 0 || parent.group != job.group)
                        break;
                job = parent;
        }
        return job;
}

/* A shell has to ignore SIGTTOU in order to take the terminal back from a job. */
static bool controls_jobs(pid_t pid) {
        _cleanup_(buffer_done) Buffer status = {0};
        const char *line = NULL;

        if (procfs_read(pid, "status", STATUS_MAX, &status) >= 0)
                line = strstr(buffer_string(&status), "\nSigIgn:");
        return !line || strtoull(line + strlen("\nSigIgn:"), NULL, 16) & 1ULL << (SIGTTOU - 1);
}

bool terminal_runs_typed_command(const Terminal *terminal, pid_t pid) {
        struct termios mode;
        ProcStat job, head;

        if (procfs_stat(pid, &job) < 0 || job.group != job.foreground)
                return false;

        /* A line editor or a full-screen program has the terminal, and Ctrl-C may not even reach the loader. */
        if (tcgetattr(terminal->fd, &mode) < 0 || !(mode.c_lflag & ICANON) || !(mode.c_lflag & ISIG))
                return false;

        /* Command substitutions, and all of a fish prompt, stay in the shell's own process group. */
        head = job_head(job);
        if (controls_jobs(head.pid))
                return false;

        /* PROMPT_COMMAND and precmd start jobs as a person does, but hide their output or their errors. */
        if (!terminal_is_behind(terminal, head.pid, STDOUT_FILENO) ||
            !terminal_is_behind(terminal, head.pid, STDERR_FILENO))
                return false;

        /* An editor takes all the output of what it polls. */
        return terminal_is_behind(terminal, pid, STDOUT_FILENO) || terminal_is_behind(terminal, pid, STDERR_FILENO);
}
