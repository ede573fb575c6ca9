#include "verb-table.h"

extern const Verb verb_agent_hooks;
extern const Verb verb_approvals;
extern const Verb verb_approve;
extern const Verb verb_check_policy;
extern const Verb verb_diff;
extern const Verb verb_doctor;
extern const Verb verb_extension;
extern const Verb verb_files;
extern const Verb verb_log;
extern const Verb verb_notify;
extern const Verb verb_pause;
extern const Verb verb_pending;
extern const Verb verb_reject;
extern const Verb verb_restore;
extern const Verb verb_resume;
extern const Verb verb_review;
extern const Verb verb_revoke;
extern const Verb verb_run;
extern const Verb verb_runs;
extern const Verb verb_scan;
extern const Verb verb_shell_hook;
extern const Verb verb_sleep_hook;
extern const Verb verb_status;
extern const Verb verb_trust;
extern const Verb verb_undo;
extern const Verb verb_viewer;
extern const Verb verb_why;
extern const Verb verb_withdraw;

/* A new verb also goes into docs/man/handoff.1.scd and completions/, which a test checks. */
/* clang-format off */
const Verb *const verbs[] = {
        &verb_status,
        &verb_review,
        &verb_pending,
        &verb_why,
        &verb_diff,
        &verb_approve,
        &verb_reject,
        &verb_restore,
        &verb_withdraw,
        &verb_approvals,
        &verb_revoke,
        &verb_trust,
        &verb_viewer,
        &verb_run,
        &verb_runs,
        &verb_files,
        &verb_undo,
        &verb_log,
        &verb_scan,
        &verb_check_policy,
        &verb_shell_hook,
        &verb_notify,
        &verb_extension,
        &verb_agent_hooks,
        &verb_doctor,
        &verb_pause,
        &verb_resume,
        &verb_sleep_hook,
        NULL,
};
/* clang-format on */

const Verb *verb_find(const char *name) {
        for (const Verb *const *verb = verbs; *verb; verb++)
                if (streq((*verb)->name, name))
                        return *verb;
        return NULL;
}
