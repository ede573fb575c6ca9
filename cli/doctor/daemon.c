/* The checks that rest on the daemon's own account of itself. */
#include <sys/statvfs.h>

#include "base/path.h"
#include "client/client.h"
#include "common/format.h"
#include "doctor/doctor.h"

#define LEDGER_ROOM_MIN (100LL << 20)

static void check_health(Doctor *doctor, const json_t *status) {
        json_t *problem;
        size_t i;

        doctor_report(doctor, "daemon", SEVERITY_OK, NULL, "version %s is running",
                      reply_text(status, "version") ?: "?");
        json_array_foreach(reply_get(status, "problems"), i, problem)
                doctor_report(doctor, "daemon", SEVERITY_ERROR, "find the cause with 'journalctl -xeu handoff'", "%s",
                              json_string_value(problem) ?: "?");

        if (!reply_is(status, "version", HANDOFF_VERSION))
                doctor_report(doctor, "daemon", SEVERITY_WARNING, "sudo systemctl restart handoff",
                              "this command is of another version, " HANDOFF_VERSION);
        if (reply_text(status, "paused_until"))
                doctor_report(doctor, "daemon", SEVERITY_WARNING, "sudo handoff resume", "nothing is held until %s",
                              FORMAT_TIME(reply_text(status, "paused_until")));
        if (reply_is(status, "mode", "flag"))
                doctor_report(doctor, "daemon", SEVERITY_WARNING, "set 'mode: enforce' in " POLICY_DROP_IN_DIR,
                              "files are flagged, and none is held");
        if (reply_is(status, "sockets", "off"))
                doctor_report(doctor, "daemon", SEVERITY_WARNING,
                              "use a build with -Dbpf=enabled, a kernel with BTF, and a policy that lists sockets",
                              "connections to privileged sockets raise no alert");
}

static void check_coverage(Doctor *doctor, const json_t *coverage) {
        char home[PATH_MAX];
        bool home_listed = !realpath(getenv("HOME") ?: "", home);
        json_t *place;
        size_t i;

        json_array_foreach(coverage, i, place) {
                const char *note = reply_text(place, "note") ?: "";
                _cleanup_free_ char *path = NULL;

                if (json_to_text(reply_get(place, "path"), &path) < 0)
                        continue;

                home_listed = home_listed || path_below(home, path);
                if (reply_is(place, "backend", "fanotify"))
                        doctor_report(doctor, "coverage", SEVERITY_OK, NULL, "%s is guarded", path);
                else if (reply_is(place, "backend", "inotify"))
                        doctor_report(
                                doctor, "coverage", SEVERITY_WARNING,
                                "run handoffd as root on the host, and keep projects on ext4, xfs, btrfs or tmpfs",
                                "nothing in %s can be held: %s", path, note);
                else
                        doctor_report(doctor, "coverage", SEVERITY_WARNING,
                                      "keep projects elsewhere, or correct 'watch:' in " POLICY_DROP_IN_DIR,
                                      "%s is not watched: %s", path, note);
        }

        if (!home_listed)
                doctor_report(doctor, "coverage", SEVERITY_WARNING, "add it to 'watch:' in " POLICY_DROP_IN_DIR,
                              "your home, %s, is not watched as a whole", home);
}

static void check_ledger(Doctor *doctor, const json_t *status) {
        const json_t *ledger = reply_get(status, "ledger");
        const char *path = reply_text(ledger, "path") ?: "";
        char dir[PATH_MAX];
        struct statvfs disk;
        bool known = path[0] == '/' && strlen(path) < PATH_MAX && statvfs(path_parent(path, dir), &disk) == 0;
        long long room = known ? (long long) (disk.f_bavail * disk.f_frsize) : LEDGER_ROOM_MIN;

        if (known && disk.f_flag & ST_RDONLY)
                doctor_report(doctor, "ledger", SEVERITY_ERROR, "mount it writable", "%s is read-only", dir);
        else if (room < LEDGER_ROOM_MIN)
                doctor_report(doctor, "ledger", SEVERITY_WARNING, "free some space: approvals fail on a full disk",
                              "only %s is free for %s", FORMAT_SIZE(room), path);
        else
                doctor_report(doctor, "ledger", SEVERITY_OK, NULL, "%s takes %s", path,
                              FORMAT_SIZE(reply_number(ledger, "bytes")));

        if (reply_is(reply_get(status, "baseline"), "state", "running"))
                doctor_report(doctor, "ledger", SEVERITY_WARNING, "wait: 'handoff status' shows the progress",
                              "the files that were there before are still being listed");
}

pid_t doctor_check_daemon(Doctor *doctor, const char *socket) {
        _cleanup_(client_done) Client client = {.fd = -1, .timeout = CLIENT_STATUS_TIMEOUT, .quiet = true};
        _cleanup_json_ json_t *status = NULL;

        if (client_connect(&client, socket) < 0 || client_call(&client, "Status", json_object(), &status) < 0) {
                doctor_report(doctor, "daemon", SEVERITY_ERROR,
                              "sudo systemctl restart handoff; if that fails, see 'journalctl -xeu handoff'",
                              "nothing is guarded: %.*s", (int) strcspn(client.error, ";"), client.error);
                return 0;
        }

        check_health(doctor, status);
        check_coverage(doctor, reply_get(status, "coverage"));
        check_ledger(doctor, status);
        return (pid_t) reply_number(status, "pid");
}
