#include "proc/sockets.h"

#include <bpf/libbpf.h>
#include <fcntl.h>

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/io.h"
#include "base/log.h"
#include "base/strv.h"

/* bpftool writes this from sockets.bpf.c. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
#include "sockets.skel.h"
#pragma GCC diagnostic pop

/* Taken from the ring in one go. It is more than the ring holds, so only a flood that goes on meanwhile is cut. */
#define BATCH_MAX 2048

struct Sockets {
        sd_event *event;

        struct sockets_bpf *bpf; /* NULL until the policy lists a socket */
        struct bpf_link *connect_link;
        bool can_refuse, refusing;
        struct ring_buffer *ring;
        sd_event_source *source;

        SocketReports batch;
};

static int on_report(void *userdata, void *data, size_t size) {
        Sockets *sockets = userdata;
        SocketReport *report;

        /* It is only there to wake us. */
        if (size < sizeof *report)
                return 0;

        report = array_push(&sockets->batch.items, &sockets->batch.count, sizeof *report);
        if (!report) {
                sockets->batch.lost.reports++;
                return -ENOMEM;
        }

        memcpy(report, data, sizeof *report);
        return sockets->batch.count < BATCH_MAX ? 0 : -EAGAIN;
}

/* The counts are taken after the ring, since one that grows later is followed by a record. */
static void collect(Sockets *sockets) {
        SocketLosses *losses;

        if (!sockets->ring)
                return;

        (void) ring_buffer__consume(sockets->ring);
        losses = &sockets->bpf->bss->losses;
        sockets->batch.lost.reports += __atomic_exchange_n(&losses->reports, 0, __ATOMIC_SEQ_CST);
        sockets->batch.lost.members += __atomic_exchange_n(&losses->members, 0, __ATOMIC_SEQ_CST);
}

static void sockets_unload(Sockets *sockets) {
        collect(sockets);
        sd_event_source_disable_unref(TAKE_PTR(sockets->source));
        ring_buffer__free(TAKE_PTR(sockets->ring));
        bpf_link__destroy(TAKE_PTR(sockets->connect_link));
        sockets_bpf__destroy(TAKE_PTR(sockets->bpf));
}

/* An LSM program also attaches where the kernel was booted without "bpf" in this list, and then never runs. */
static bool kernel_has_bpf_lsm(void) {
        _cleanup_(buffer_done) Buffer list = {0};

        buffer_putc(&list, ',');
        if (io_read_file(AT_FDCWD, "/sys/kernel/security/lsm", 1 << 16, &list) < 0 || buffer_putc(&list, ',') < 0)
                return false;
        return strstr(list.data, ",bpf,");
}

static int on_ring_ready(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        collect(userdata);
        return 0;
}

static int attach(const struct bpf_program *program, struct bpf_link **ret) {
        *ret = bpf_program__attach(program);
        return *ret ? 0 : negative_errno();
}

static int sockets_load(Sockets *sockets) {
        struct sockets_bpf *bpf;
        int r;

        /* It would call a missing privilege a lack of memory, over many lines. */
        libbpf_set_print(NULL);

        bpf = sockets->bpf = sockets_bpf__open();
        if (!bpf)
                return negative_errno();

        sockets->can_refuse = kernel_has_bpf_lsm();
        bpf_program__set_autoload(bpf->progs.refuse, sockets->can_refuse);
        r = sockets_bpf__load(bpf);
        if (r >= 0)
                r = attach(bpf->progs.follow_exit, &bpf->links.follow_exit);
        if (r >= 0)
                r = attach(bpf->progs.follow_fork, &bpf->links.follow_fork);
        if (r < 0)
                return r;

        sockets->ring = ring_buffer__new(bpf_map__fd(bpf->maps.reports), on_report, sockets, NULL);
        if (!sockets->ring)
                return negative_errno();

        return sd_event_add_io(sockets->event, &sockets->source, ring_buffer__epoll_fd(sockets->ring), EPOLLIN,
                               on_ring_ready, sockets);
}

static int set_rules(Sockets *sockets, char *const *globs) {
        _cleanup_free_ SocketRules *rules = calloc(1, sizeof *rules);
        uint32_t key = 0;

        if (!rules)
                return -ENOMEM;

        STRV_FOREACH(glob, globs) {
                int r = socket_rules_add(rules, *glob);

                if (r < 0)
                        log_with_errno(r, "cannot watch the socket %s", *glob);
        }
        return bpf_map__update_elem(sockets->bpf->maps.rules, &key, sizeof key, rules, sizeof *rules, BPF_ANY);
}

/* The new hook is in place before the old one goes, so no connection passes between them. */
static int set_hook(Sockets *sockets, bool refuse) {
        struct bpf_link *link;
        int r;

        if (refuse && !sockets->can_refuse) {
                log_line("cannot refuse connections to sockets, only alert: the kernel's lsm= list lacks \"bpf\"");
                refuse = false;
        }
        if (sockets->connect_link && sockets->refusing == refuse)
                return 0;

        r = attach(refuse ? sockets->bpf->progs.refuse : sockets->bpf->progs.alert, &link);
        if (r < 0)
                return r;

        bpf_link__destroy(sockets->connect_link);
        sockets->connect_link = link;
        sockets->refusing = refuse;
        return 0;
}

void sockets_set_policy(Sockets *sockets, const Policy *policy) {
        const Settings *settings = policy_settings(policy);
        int r = 0;

        if (strv_length(settings->sockets) == 0 || geteuid() != 0) {
                sockets_unload(sockets);
                return;
        }

        if (!sockets->bpf)
                r = sockets_load(sockets);
        if (r >= 0)
                r = set_rules(sockets, settings->sockets);
        if (r >= 0)
                r = set_hook(sockets, settings->refuse_sockets);
        if (r < 0) {
                log_with_errno(r, "connections to privileged sockets go unseen: cannot load the BPF program");
                sockets_unload(sockets);
        }
}

int sockets_new(sd_event *event, const Policy *policy, Sockets **ret) {
        Sockets *sockets = malloc(sizeof *sockets);

        if (!sockets)
                return -ENOMEM;

        *sockets = (Sockets){.event = event};
        sockets_set_policy(sockets, policy);
        *ret = sockets;
        return 0;
}

void sockets_free(Sockets *sockets) {
        if (!sockets)
                return;

        sockets_unload(sockets);
        free(sockets->batch.items);
        free(sockets);
}

void sockets_add_member(Sockets *sockets, pid_t pid) {
        uint32_t key = (uint32_t) pid;
        uint8_t yes = 1;

        if (sockets->bpf &&
            bpf_map__update_elem(sockets->bpf->maps.members, &key, sizeof key, &yes, sizeof yes, BPF_ANY) < 0)
                sockets->batch.lost.members++;
}

bool sockets_have_reports(const Sockets *sockets) {
        return sockets->batch.count > 0 || sockets->batch.lost.reports > 0 || sockets->batch.lost.members > 0;
}

SocketReports sockets_take_reports(Sockets *sockets) {
        SocketReports reports;

        collect(sockets);
        reports = sockets->batch;
        sockets->batch = (SocketReports){0};
        return reports;
}

const char *sockets_mode(const Sockets *sockets) {
        return !sockets->bpf ? "off" : sockets->refusing ? "refuse" : "alert";
}
