/* The kernel's half of sockets.c.
 *
 * Every connection to a socket of the policy's is reported, and the daemon's lineage says whose it was: that is
 * exact even for a process that connects before it has been recognised. A refusal cannot wait for the daemon, so
 * for that alone the members of runs are followed here too. */

#include <linux/bpf.h>
#include <linux/errno.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "sockets-rules.h"

#define MEMBERS_MAX 65536
#define REPORTS_SIZE (1 << 20)
#define DEPTH_MAX 64
#define STEPS_MAX (1 << 16)
#define SUN_PATH_MAX 108

/* The kernel offers its tracing helpers only to programs under a licence that is compatible with its own. */
const char LICENSE[] SEC("license") = "Dual MIT/GPL";

/* Just the fields that are read. libbpf finds their real offsets in the running kernel. */
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
typedef struct {
        int counter;
} atomic_t;
struct signal_struct {
        atomic_t live;
};
struct task_struct {
        int pid, tgid;
        struct signal_struct *signal;
};
struct hlist_head {
        struct hlist_node *first;
};
struct upid {
        int nr;
};
struct pid {
        struct hlist_head tasks[1];
        struct upid numbers[1];
};
struct qstr {
        __u32 len;
        const unsigned char *name;
};
struct dentry {
        struct dentry *d_parent;
        struct qstr d_name;
};
struct vfsmount {
        struct dentry *mnt_root;
};
struct mount {
        struct mount *mnt_parent;
        struct dentry *mnt_mountpoint;
        struct vfsmount mnt;
};
struct path {
        struct vfsmount *mnt;
        struct dentry *dentry;
};
struct sockaddr_un {
        char sun_path[SUN_PATH_MAX];
};
struct unix_address {
        struct sockaddr_un name[0];
};
struct sock {
        struct pid *sk_peer_pid;
};
struct unix_sock {
        struct unix_address *addr;
        struct path path;
};
#pragma clang attribute pop

/* The hook runs under the socket's spinlock, so one of these for each CPU is enough. */
typedef struct Scratch {
        SocketReport report;
        SocketMatcher matcher;
        struct mount *mount;
        struct dentry *dentry;
} Scratch;

typedef struct Context {
        Scratch *scratch;
        const SocketRules *rules;
} Context;

struct {
        __uint(type, BPF_MAP_TYPE_ARRAY);
        __uint(max_entries, 1);
        __type(key, __u32);
        __type(value, SocketRules);
} rules SEC(".maps");

struct {
        __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
        __uint(max_entries, 1);
        __type(key, __u32);
        __type(value, Scratch);
} scratch SEC(".maps");

struct {
        __uint(type, BPF_MAP_TYPE_HASH);
        __uint(max_entries, MEMBERS_MAX);
        __uint(map_flags, BPF_F_NO_PREALLOC);
        __type(key, __u32);
        __type(value, __u8);
} members SEC(".maps");

struct {
        __uint(type, BPF_MAP_TYPE_RINGBUF);
        __uint(max_entries, REPORTS_SIZE);
} reports SEC(".maps");

/* The daemon maps this, and takes the counts out. */
SocketLosses losses;

/* A record that is too short for a report wakes the daemon. If even that does not fit, the daemon has yet to empty the
 * ring, and finds the count then. */
static __always_inline void count_loss(__u64 *counter) {
        __u32 nothing = 0;

        __sync_fetch_and_add(counter, 1);
        bpf_ringbuf_output(&reports, &nothing, sizeof nothing, 0);
}

static __always_inline bool is_member(__u32 pid) {
        return bpf_map_lookup_elem(&members, &pid);
}

/* Puts one more directory in front of the name. Returns 1 at the root. */
static long climb(__u32 index, Context *context) {
        Scratch *s = context->scratch;
        SocketName *name = &s->report.name;
        struct dentry *dentry = s->dentry;
        struct mount *mount = s->mount;
        __u32 length = BPF_CORE_READ(dentry, d_name.len), start;

        if (dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
                s->dentry = BPF_CORE_READ(mount, mnt_mountpoint);
                s->mount = BPF_CORE_READ(mount, mnt_parent);
                return s->mount == mount;
        }

        s->dentry = BPF_CORE_READ(dentry, d_parent);
        if (s->dentry == dentry || length >= name->start)
                return 1;

        start = name->start -= length + 1;
        barrier_var(start);
        barrier_var(length);
        start &= SOCKET_NAME_MAX - 1;
        name->bytes[start] = '/';
        bpf_probe_read_kernel(name->bytes + start + 1, length & (SOCKET_COMPONENT_MAX - 1),
                              BPF_CORE_READ(dentry, d_name.name));
        return 0;
}

static __always_inline void name_by_place(Context *context, struct unix_sock *server) {
        Scratch *s = context->scratch;

        s->dentry = BPF_CORE_READ(server, path.dentry);
        s->mount = (void *) BPF_CORE_READ(server, path.mnt) - bpf_core_field_offset(struct mount, mnt);
        s->report.name.start = s->report.name.end = SOCKET_NAME_MAX;
        bpf_loop(DEPTH_MAX, climb, context, 0);
}

static __always_inline void name_by_address(Context *context, struct unix_sock *server) {
        SocketName *name = &context->scratch->report.name;
        struct unix_address *address = BPF_CORE_READ(server, addr);
        struct sockaddr_un *bound = (void *) address + bpf_core_field_offset(struct unix_address, name);
        long size = bpf_core_read_str(name->bytes, SUN_PATH_MAX + 1, &bound->sun_path);

        name->start = 0;
        name->end = size > 0 ? size - 1 : 0;
}

static long step(__u32 index, Context *context) {
        return !socket_matcher_step(&context->scratch->matcher, context->rules, &context->scratch->report.name);
}

static __always_inline bool name_matches(Context *context) {
        context->scratch->matcher = (SocketMatcher){0};
        bpf_loop(STEPS_MAX, step, context, 0);
        return context->scratch->matcher.matched;
}

static __always_inline bool is_privileged(Context *context, struct unix_sock *server) {
        /* An abstract socket has no file. */
        if (!BPF_CORE_READ(server, path.dentry))
                return false;

        name_by_place(context, server);
        if (name_matches(context))
                return true;

        name_by_address(context, server);
        return name_matches(context);
}

/* A dead listener's number may belong to anyone by now. */
static __always_inline __u32 server_pid(struct sock *server) {
        struct pid *pid = BPF_CORE_READ(server, sk_peer_pid);

        return BPF_CORE_READ(pid, tasks[0].first) ? BPF_CORE_READ(pid, numbers[0].nr) : 0;
}

/* Returns whether the connection is to be refused. */
static __always_inline bool examine(struct sock *server, bool refuse) {
        __u32 zero = 0;
        Context context = {bpf_map_lookup_elem(&scratch, &zero), bpf_map_lookup_elem(&rules, &zero)};
        SocketReport *report;

        if (!context.scratch || !context.rules || !is_privileged(&context, (struct unix_sock *) server))
                return false;

        report = &context.scratch->report;
        report->pid = bpf_get_current_pid_tgid() >> 32;
        report->server = server_pid(server);
        /* A server that an agent started, such as its own tmux, gives it nothing new. */
        refuse = refuse && is_member(report->pid) && !is_member(report->server);
        report->refused = refuse;
        if (bpf_ringbuf_output(&reports, report, sizeof *report, 0) != 0)
                count_loss(&losses.reports);
        return refuse;
}

SEC("fentry/security_unix_stream_connect")
int BPF_PROG(alert, struct sock *client, struct sock *server) {
        examine(server, false);
        return 0;
}

SEC("lsm/unix_stream_connect")
int BPF_PROG(refuse, struct sock *client, struct sock *server) {
        long verdict = 0;

        /* Since Linux 6.12 the verifier must see a valid result. Without the barrier, clang computes it in a way that
         * hides its range. */
        if (examine(server, true)) {
                verdict = -EPERM;
                barrier_var(verdict);
        }
        return (int) verdict;
}

SEC("tp_btf/sched_process_fork")
int BPF_PROG(follow_fork, struct task_struct *parent, struct task_struct *child) {
        __u32 pid = child->tgid;
        __u8 yes = 1;

        if (child->pid != child->tgid)
                return 0;

        if (is_member(parent->tgid)) {
                if (bpf_map_update_elem(&members, &pid, &yes, BPF_ANY) != 0)
                        count_loss(&losses.members);
        } else if (is_member(pid)) /* the daemon added an earlier owner of this number just after its exit */
                bpf_map_delete_elem(&members, &pid);
        return 0;
}

SEC("tp_btf/sched_process_exit")
int BPF_PROG(follow_exit, struct task_struct *task) {
        __u32 pid = task->tgid;

        if (is_member(pid) && task->signal->live.counter == 0)
                bpf_map_delete_elem(&members, &pid);
        return 0;
}
