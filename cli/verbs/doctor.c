#include "doctor/doctor.h"
#include "base/log.h"
#include "client/client.h"
#include "ui/invocation.h"
#include "ui/output.h"

#define STATUS_WIDTH 9
#define CHECK_WIDTH 11

/* If the machine's policy is broken, the built-in one still knows the usual sockets and agents. */
static void check_by_policy(Doctor *doctor) {
        _cleanup_free_ char *error = NULL;
        _cleanup_(policy_freep) Policy *policy = NULL;
        int r = policy_load(POLICY_DROP_IN_DIR, NULL, &policy, &error);

        if (r >= 0)
                doctor_report(doctor, "policy", SEVERITY_OK, NULL, "it is valid");
        else if (r == -EACCES)
                doctor_report(doctor, "policy", SEVERITY_SKIPPED, "sudo handoff doctor", "%s", error ?: strerror(-r));
        else
                doctor_report(doctor, "policy", SEVERITY_ERROR, "correct it, then: sudo systemctl reload handoff", "%s",
                              error ?: strerror(-r));

        if (r < 0 && policy_load(NULL, NULL, &policy, NULL) < 0)
                return;

        doctor_check_sockets(doctor, policy);
        doctor_check_agents(doctor, policy);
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
        doctor_check_listeners(&doctor, doctor_check_daemon(&doctor, invocation->socket));
        check_by_policy(&doctor);
        doctor_check_sandbox(&doctor);
        doctor_check_hooks(&doctor, invocation->socket);
        doctor_check_editors(&doctor);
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
