#include "proc/sockets.h"

#include <bpf/libbpf.h>
#include <fcntl.h>

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/io.h"
#include "base/log.h"
#include "base/strv.h"

/* Taken from the ring in one go. It is more than the ring holds, so only a flood that goes on meanwhile is cut. */
#define BATCH_MAX 2048

/* sockets.bpf.c, compiled. */
static _Alignas(8) const unsigned char image[] = {
#include "sockets-image.h"
};

struct Sockets {
        sd_event *event;

        struct bpf_object *object; /* NULL until the policy lists a socket */
        struct bpf_link *fork_link, *exit_link, *connect_link;
        bool can_refuse, refusing;
        struct ring_buffer *ring;
        sd_event_source *source;

        SocketReports batch;
};

static void sockets_unload(Sockets *sockets) {
        sd_event_source_disable_unref(TAKE_PTR(sockets->source));
        ring_buffer__free(TAKE_PTR(sockets->ring));
        bpf_link__destroy(TAKE_PTR(sockets->connect_link));
        bpf_link__destroy(TAKE_PTR(sockets->fork_link));
        bpf_link__destroy(TAKE_PTR(sockets->exit_link));
        bpf_object__close(TAKE_PTR(sockets->object));
}

/* An LSM program also attaches where the kernel was booted without "bpf" in this list, and then never runs. */
static bool kernel_has_bpf_lsm(void) {
        _cleanup_(buffer_done) Buffer list = {0};

        buffer_putc(&list, ',');
        if (io_read_file(AT_FDCWD, "/sys/kernel/security/lsm", 1 << 16, &list) < 0 || buffer_putc(&list, ',') < 0)
                return false;
        return strstr(list.data, ",bpf,");
}

static int on_report(void *userdata, void *data, size_t size) {
        Sockets *sockets = userdata;
        SocketReport *report = array_push(&sockets->batch.items, &sockets->batch.count, sizeof *report);

        if (!report)
                return -ENOMEM;

        memcpy(report, data, sizeof *report);
        return sockets->batch.count < BATCH_MAX ? 0 : -EAGAIN;
}

static int on_ring_ready(sd_event_source *source, int fd, uint32_t events, void *userdata) {
        const Sockets *sockets = userdata;

        (void) ring_buffer__consume(sockets->ring);
        return 0;
}

static int attach(Sockets *sockets, const char *program, struct bpf_link **ret) {
        *ret = bpf_program__attach(bpf_object__find_program_by_name(sockets->object, program));
        return *ret ? 0 : negative_errno();
}

static int sockets_load(Sockets *sockets) {
        int r;

        /* It would call a missing privilege a lack of memory, over many lines. */
        libbpf_set_print(NULL);

        sockets->object = bpf_object__open_mem(image, sizeof image, NULL);
        if (!sockets->object)
                return negative_errno();

        sockets->can_refuse = kernel_has_bpf_lsm();
        bpf_program__set_autoload(bpf_object__find_program_by_name(sockets->object, "refuse"), sockets->can_refuse);
        r = bpf_object__load(sockets->object);
        if (r >= 0)
                r = attach(sockets, "follow_exit", &sockets->exit_link);
        if (r >= 0)
                r = attach(sockets, "follow_fork", &sockets->fork_link);
        if (r < 0)
                return r;

        sockets->ring =
                ring_buffer__new(bpf_object__find_map_fd_by_name(sockets->object, "reports"), on_report, sockets, NULL);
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
        return bpf_map__update_elem(bpf_object__find_map_by_name(sockets->object, "rules"), &key, sizeof key, rules,
                                    sizeof *rules, BPF_ANY);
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

        r = attach(sockets, refuse ? "refuse" : "alert", &link);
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

        if (!sockets->object)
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

        if (sockets->object)
                (void) bpf_map__update_elem(bpf_object__find_map_by_name(sockets->object, "members"), &key, sizeof key,
                                            &yes, sizeof yes, BPF_ANY);
}

bool sockets_have_reports(const Sockets *sockets) {
        return sockets->batch.count > 0;
}

SocketReports sockets_take_reports(Sockets *sockets) {
        SocketReports reports;

        if (sockets->ring)
                (void) ring_buffer__consume(sockets->ring);
        reports = sockets->batch;
        sockets->batch = (SocketReports){0};
        return reports;
}

const char *sockets_mode(const Sockets *sockets) {
        return !sockets->object ? "off" : sockets->refusing ? "refuse" : "alert";
}
