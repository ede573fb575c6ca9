#include <stdio.h>
#include <sys/statvfs.h>

#include "base/log.h"
#include "base/path.h"
#include "client.h"
#include "doctor.h"
#include "format.h"
#include "output.h"
#include "verb.h"

#define LEDGER_ROOM_MIN (100LL << 20)
#define STATUS_WIDTH 9
#define CHECK_WIDTH 11

static void check_daemon(Doctor *doctor, const json_t *status) {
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
                              "the triggers that were there before are still being listed");
}

/* Returns the daemon's pid, or 0. */
static pid_t ask_daemon(Doctor *doctor, const char *socket) {
        _cleanup_(client_done) Client client = {.fd = -1, .timeout = CLIENT_STATUS_TIMEOUT, .quiet = true};
        _cleanup_json_ json_t *status = NULL;

        if (client_connect(&client, socket) < 0 || client_call(&client, "Status", json_object(), &status) < 0) {
                doctor_report(doctor, "daemon", SEVERITY_ERROR,
                              "sudo systemctl restart handoff; if that fails, see 'journalctl -xeu handoff'",
                              "nothing is guarded: %.*s", (int) strcspn(client.error, ";"), client.error);
                return 0;
        }

        check_daemon(doctor, status);
        check_coverage(doctor, reply_get(status, "coverage"));
        check_ledger(doctor, status);
        return (pid_t) reply_number(status, "pid");
}

/* If the machine's policy is broken, the built-in one still knows the usual sockets. */
static void check_policy_and_sockets(Doctor *doctor) {
        _cleanup_free_ char *error = NULL, *built_in_error = NULL;
        _cleanup_(policy_freep) Policy *policy = NULL;
        int r = policy_load(POLICY_DROP_IN_DIR, NULL, &policy, &error);

        if (r >= 0)
                doctor_report(doctor, "policy", SEVERITY_OK, NULL, "it is valid");
        else if (r == -EACCES)
                doctor_report(doctor, "policy", SEVERITY_SKIPPED, "sudo handoff doctor", "%s", error ?: strerror(-r));
        else
                doctor_report(doctor, "policy", SEVERITY_ERROR, "correct it, then: sudo systemctl reload handoff", "%s",
                              error ?: strerror(-r));

        if (r >= 0 || policy_load(NULL, NULL, &policy, &built_in_error) >= 0)
                doctor_check_sockets(doctor, policy);
}

static int show_findings(const json_t *findings) {
        _cleanup_(output_close) Output out;
        json_t *finding;
        size_t i;

        output_open(&out, STDOUT_FILENO);
        json_array_foreach(findings, i, finding) {
                Style style = reply_is(finding, "status", "ok")        ? STYLE_GREEN
                              : reply_is(finding, "status", "error")   ? STYLE_RED
                              : reply_is(finding, "status", "warning") ? STYLE_YELLOW
                                                                       : STYLE_DIM;

                output_styled(&out, style, "%-*s", STATUS_WIDTH, reply_text(finding, "status"));
                output_printf(&out, "%-*s", CHECK_WIDTH, reply_text(finding, "check"));
                output_hang(&out);
                output_line(&out, "%s", reply_text(finding, "message"));
                if (reply_text(finding, "remedy")) {
                        output_pad(&out, STATUS_WIDTH + CHECK_WIDTH);
                        output_hang(&out);
                        output_line(&out, "remedy: %s", reply_text(finding, "remedy"));
                }
        }
        return output_flush(&out);
}

static int run(const Invocation *invocation) {
        _cleanup_json_ json_t *findings = json_array();
        Doctor doctor = {.findings = findings};
        int r;

        doctor_check_kernel(&doctor);
        doctor_check_inotify(&doctor);
        doctor_check_listeners(&doctor, ask_daemon(&doctor, invocation->socket));
        check_policy_and_sockets(&doctor);
        doctor_check_sandbox(&doctor);
        if (doctor.out_of_memory)
                return log_errno(-ENOMEM, "cannot finish the checks");

        r = invocation_has(invocation, "json") ? output_json(findings) : show_findings(findings);
        return r < 0 ? r : doctor.worst == SEVERITY_ERROR ? EXIT_FAILURE : EXIT_SUCCESS;
}

const Verb verb_doctor = {
        .name = "doctor",
        .summary = "Check the machine, and say how to mend what is wrong",
        .details = "Changes nothing, and needs no daemon. Exits 1 if there is an error; warnings alone give 0.",
        .options = {OPTION_JSON},
        .run = run,
};
