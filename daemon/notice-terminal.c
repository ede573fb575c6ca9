#include "notice-terminal.h"

#include <fcntl.h>
#include <linux/major.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <termios.h>

#include "base/io.h"

#define PROC_PATH_MAX 64
#define ANCESTORS_MAX 64
#define VIRTUAL_CONSOLES 64

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
        STAT_PARENT = 4,
        STAT_GROUP = 5,
        STAT_TERMINAL = 7,
        STAT_FOREGROUND = 8,
        STAT_IGNORED = 33,
};

typedef struct Job {
        pid_t pid, parent, group, foreground;
        dev_t terminal;
        bool controls_jobs;
} Job;

static int job_read(pid_t pid, Job *ret) {
        _cleanup_(buffer_done) Buffer text = {0};
        long long fields[STAT_IGNORED + 1];
        char path[PROC_PATH_MAX];
        const char *p;
        int r;

        snprintf(path, sizeof path, "/proc/%d/stat", pid);
        r = io_read_file(AT_FDCWD, path, 4096, &text);
        if (r < 0)
                return r;

        /* The process chooses its name, which ends at the last parenthesis. */
        p = strrchr(buffer_string(&text), ')');
        for (size_t i = 3; i < ELEMENTSOF(fields); i++) {
                p = p ? strchr(p, ' ') : NULL;
                if (!p)
                        return -EBADMSG;
                fields[i] = strtoll(++p, NULL, 10);
        }

        *ret = (Job){
                .pid = pid,
                .parent = (pid_t) fields[STAT_PARENT],
                .group = (pid_t) fields[STAT_GROUP],
                .foreground = (pid_t) fields[STAT_FOREGROUND],
                .terminal = (unsigned) fields[STAT_TERMINAL],
                /* A shell has to ignore this signal in order to take the terminal back from a job. */
                .controls_jobs = fields[STAT_IGNORED] & (1LL << (SIGTTOU - 1)),
        };
        return 0;
}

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
        char path[PROC_PATH_MAX];

        snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, fd);
        place = open(path, O_PATH | O_CLOEXEC);
        if (place < 0 || statx(place, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_UID, ret) < 0)
                return negative_errno();
        if (!S_ISCHR(ret->stx_mode) || makedev(ret->stx_rdev_major, ret->stx_rdev_minor) != device)
                return -ENOTTY;
        return take_fd(&place);
}

/* The number alone does not say which devpts mount is meant, so the terminal is reached through a descriptor
 * of the process or, where all of its own are redirected, of an ancestor. */
static int pin_terminal(Job job, struct statx *ret) {
        dev_t device = job.terminal;

        for (int depth = 0; depth < ANCESTORS_MAX && job.terminal == device; depth++) {
                for (int fd = STDERR_FILENO; fd >= STDIN_FILENO; fd--) {
                        int place = pin_device(job.pid, fd, device, ret);

                        if (place >= 0)
                                return place;
                }
                if (job_read(job.parent, &job) < 0)
                        break;
        }
        return -ENOTTY;
}

int terminal_open(pid_t pid, uid_t owner, Terminal *ret) {
        _cleanup_close_ int place = -1;
        struct statx st = {0};
        Job job;
        int r;

        r = job_read(pid, &job);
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
static Job job_head(Job job) {
        Job parent;

        for (int depth = 0; depth < ANCESTORS_MAX; depth++) {
                if (job_read(job.parent, &parent) < 0 || parent.group != job.group)
                        break;
                job = parent;
        }
        return job;
}

bool terminal_runs_typed_command(const Terminal *terminal, pid_t pid) {
        struct termios mode;
        Job job, head;

        if (job_read(pid, &job) < 0 || job.group != job.foreground)
                return false;

        /* A line editor or a full-screen program has the terminal, and Ctrl-C may not even reach the loader. */
        if (tcgetattr(terminal->fd, &mode) < 0 || !(mode.c_lflag & ICANON) || !(mode.c_lflag & ISIG))
                return false;

        /* Command substitutions, and all of a fish prompt, stay in the shell's own process group. */
        head = job_head(job);
        if (head.controls_jobs)
                return false;

        /* PROMPT_COMMAND and precmd start jobs as a person does, but hide their output or their errors. */
        if (!terminal_is_behind(terminal, head.pid, STDOUT_FILENO) ||
            !terminal_is_behind(terminal, head.pid, STDERR_FILENO))
                return false;

        /* An editor takes all the output of what it polls. */
        return terminal_is_behind(terminal, pid, STDOUT_FILENO) || terminal_is_behind(terminal, pid, STDERR_FILENO);
}
