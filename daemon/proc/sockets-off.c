/* sockets.h for a build without BPF. */
#include "proc/sockets.h"

#include "base/log.h"
#include "base/strv.h"

struct Sockets {
        char unused;
};

int sockets_new(sd_event *event, const Policy *policy, Sockets **ret) {
        if (strv_length(policy_settings(policy)->sockets) > 0)
                log_line("connections to privileged sockets go unseen: built without BPF");

        *ret = calloc(1, sizeof **ret);
        return *ret ? 0 : -ENOMEM;
}

void sockets_free(Sockets *sockets) {
        free(sockets);
}

void sockets_set_policy(Sockets *sockets, const Policy *policy) {
}

void sockets_add_member(Sockets *sockets, pid_t pid) {
}

bool sockets_have_reports(const Sockets *sockets) {
        return false;
}

SocketReports sockets_take_reports(Sockets *sockets) {
        return (SocketReports){0};
}

const char *sockets_mode(const Sockets *sockets) {
        return "off";
}
