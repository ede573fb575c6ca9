#include <sys/stat.h>

#include "base/log.h"
#include "base/strv.h"
#include "common/format.h"
#include "policy/match.h"
#include "scan/sarif.h"
#include "ui/invocation.h"
#include "ui/output.h"

static const char *verdict(const Finding *finding) {
        if (finding->directive.stock)
                return "stock";
        if (finding->directive.followed && !finding->counts)
                return "follow";
        return action_to_string(finding->directive.action);
}

static void show_finding(Output *out, const Finding *finding) {
        const Directive *directive = &finding->directive;
        Style style = !finding->counts ? STYLE_DIM : directive->action > ACTION_FLAG ? STYLE_RED : STYLE_YELLOW;

        output_styled(out, STYLE_BOLD, "%s:%u: ", finding->path, directive->line);
        output_styled(out, style, "%s", verdict(finding));
        output_printf(out, " (%s", finding_family(finding));
        output_line(out, "%s%s)", finding->referrer ? ", from " : "", finding->referrer ?: "");

        output_pad(out, 4);
        output_hang(out);
        if (!directive->whole)
                output_printf(out, "%s = ", directive->name);
        output_line(out, "%s", directive->value);

        output_pad(out, 4);
        output_hang(out);
        output_styled(out, STYLE_DIM, "%s", directive->why);
        output_newline(out);
}

static size_t count_found(const Findings *findings) {
        size_t count = 0;

        for (size_t i = 0; i < findings->count; i++)
                count += findings->items[i].counts;
        return count;
}

static int show_text(const Findings *findings) {
        _cleanup_(output_close) Output out;

        output_open(&out, STDOUT_FILENO);
        for (size_t i = 0; i < findings->count; i++)
                show_finding(&out, &findings->items[i]);
        output_line(&out, "%s in %s.", FORMAT_COUNT((long long) count_found(findings), "finding"),
                    FORMAT_COUNT((long long) findings->n_files, "file"));
        return output_flush(&out);
}

static json_t *finding_to_json(const Finding *finding) {
        const Directive *directive = &finding->directive;

        return json_pack("{s:o, s:I, s:o, s:s, s:o, s:o, s:o, s:o, s:o}", "path", json_from_text(finding->path), "line",
                         (json_int_t) directive->line, "family", json_from_text(finding_family(finding)), "action",
                         verdict(finding), "name", json_from_text(directive->name), "value",
                         json_from_text(directive->value), "why", json_from_text(directive->why), "id",
                         json_from_digest(&directive->id), "referrer", json_from_text(finding->referrer));
}

static json_t *findings_to_json(const Findings *findings) {
        _cleanup_json_ json_t *array = json_array();

        for (size_t i = 0; i < findings->count; i++)
                if (json_array_append_new(array, finding_to_json(&findings->items[i])) < 0)
                        return NULL;
        return TAKE_PTR(array);
}

static int show(const Invocation *invocation, const Findings *findings, const char *top) {
        _cleanup_json_ json_t *json = NULL;

        if (invocation_has(invocation, "sarif"))
                json = sarif_from_findings(findings, top);
        else if (invocation_has(invocation, "json"))
                json = findings_to_json(findings);
        else
                return show_text(findings);
        return json ? output_json(json) : log_errno(-ENOMEM, "cannot list the findings");
}

static int load(const char *overlay, const char *home, Policy **ret) {
        _cleanup_(strv_freep) char **files = NULL;
        _cleanup_free_ char *error = NULL;
        int r = overlay ? strv_add(&files, overlay) : 0;

        if (r >= 0)
                r = policy_load(POLICY_DROP_IN_DIR, files, ret, &error);
        if (r >= 0 && home && !streq(home, "/"))
                r = policy_add_home(*ret, home);
        if (r < 0)
                log_line("%s", error ?: strerror(-r));
        return r;
}

static int run(const Invocation *invocation) {
        _cleanup_(policy_freep) Policy *policy = NULL;
        _cleanup_(findings_done) Findings findings = {0};
        const char *dir = invocation->args[0], *home = getenv("HOME");
        char top[PATH_MAX], real_home[PATH_MAX];
        int r;

        if (invocation_has(invocation, "json") && invocation_has(invocation, "sarif"))
                return invocation_misuse(invocation, "choose one of --json and --sarif");
        /* Not 1, which a CI job would take for a finding. */
        if (!realpath(dir, top))
                return invocation_misuse(invocation, "cannot scan %s: %s", dir, strerror(errno));
        if (!S_ISDIR(match_probe_stat(top, NULL)))
                return invocation_misuse(invocation, "cannot scan %s: it is not a directory", dir);

        home = home ? realpath(home, real_home) : NULL;
        r = load(invocation_value(invocation, "policy"), home, &policy);
        if (r < 0)
                return r;

        r = scan_tree(policy, top, home, invocation_has(invocation, "all"), &findings);
        if (r < 0)
                return log_errno(r, "cannot scan %s", dir);

        r = show(invocation, &findings, top);
        return r < 0 ? r : count_found(&findings) > 0 || findings.n_unreadable > 0;
}

const Verb verb_scan = {
        .name = "scan",
        .arguments = "DIR",
        .summary = "List what a tree would make your tools run",
        .details =
                "Needs neither root nor the daemon, and reads nothing outside DIR. Exits 1 if it finds something, or cannot read all of DIR.",
        .options = {OPTION_JSON,
                    {"sarif", NULL, "Print SARIF 2.1.0"},
                    {"all", NULL, "Also list stock files, and settings inside installed packages"},
                    {"policy", "FILE", "Lay this file over the machine's policy"}},
        .min_args = 1,
        .max_args = 1,
        .run = run,
};
