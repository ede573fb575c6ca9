#include "scan/sarif.h"

#include <ctype.h>

#include "base/text.h"

#define SCHEMA "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define TOP_ID "SRCROOT"

static json_t *uri(const char *prefix, const char *path, const char *suffix) {
        _cleanup_(buffer_done) Buffer text = {0};

        buffer_puts(&text, prefix);
        for (const unsigned char *p = (const unsigned char *) path; *p; p++)
                buffer_printf(&text, isascii(*p) && (isalnum(*p) || strchr("/-._~", *p)) ? "%c" : "%%%02X", *p);
        return buffer_puts(&text, suffix) < 0 ? NULL : json_string(text.data);
}

/* In a message, "[text](target)" is a link and "{0}" a placeholder. The file's author gets neither. */
static json_t *message(const Directive *directive) {
        _cleanup_(buffer_done) Buffer plain = {0}, visible = {0}, text = {0};

        buffer_printf(&plain, "%s: %s (%s)", directive->name, directive->value, directive->why);
        text_visible(&visible, plain.data, plain.size);
        for (const char *p = buffer_string(&visible); *p; p++) {
                if (strchr("[]\\{}", *p))
                        buffer_putc(&text, (char) (*p == '{' || *p == '}' ? *p : '\\'));
                buffer_putc(&text, *p);
        }
        return plain.failed || visible.failed || text.failed ? NULL
                                                             : json_pack("{s:o}", "text", json_from_text(text.data));
}

static json_t *location(const char *path, unsigned line) {
        return json_pack("{s:{s:{s:o, s:s}, s:{s:I}}}", "physicalLocation", "artifactLocation", "uri",
                         uri("", path, ""), "uriBaseId", TOP_ID, "region", "startLine", (json_int_t) (line ?: 1));
}

static json_t *result(const Finding *finding) {
        const Directive *directive = &finding->directive;
        const char *level = !finding->counts ? "note" : directive->action > ACTION_FLAG ? "error" : "warning";
        _cleanup_json_ json_t *object =
                json_pack("{s:o, s:s, s:o, s:[o]}", "ruleId", json_from_text(finding_family(finding)), "level", level,
                          "message", message(directive), "locations", location(finding->path, directive->line));

        if (digest_is_set(&directive->id) &&
            json_object_set_new(object, "partialFingerprints",
                                json_pack("{s:o}", "directive/v1", json_from_digest(&directive->id))) < 0)
                return NULL;
        if (finding->referrer &&
            json_object_set_new(object, "relatedLocations", json_pack("[o]", location(finding->referrer, 1))) < 0)
                return NULL;
        return TAKE_PTR(object);
}

static int add_rule(json_t *rules, const Finding *finding) {
        _cleanup_json_ json_t *id = json_from_text(finding_family(finding));

        for (size_t i = 0; i < json_array_size(rules); i++)
                if (json_equal(json_object_get(json_array_get(rules, i), "id"), id))
                        return 0;

        return json_array_append_new(
                rules, json_pack("{s:O, s:{s:o}}", "id", id, "shortDescription", "text",
                                 json_from_text(finding->family ? finding->family->why : finding->directive.why)));
}

json_t *sarif_from_findings(const Findings *findings, const char *top) {
        _cleanup_json_ json_t *rules = json_array(), *results = json_array();
        json_t *run;

        for (size_t i = 0; i < findings->count; i++)
                if (add_rule(rules, &findings->items[i]) < 0 ||
                    json_array_append_new(results, result(&findings->items[i])) < 0)
                        return NULL;

        run = json_pack("{s:{s:{s:s, s:s, s:O}}, s:{s:{s:o}}, s:[{s:b}], s:O}", "tool", "driver", "name", "handoff",
                        "version", HANDOFF_VERSION, "rules", rules, "originalUriBaseIds", TOP_ID, "uri",
                        uri("file://", top, streq(top, "/") ? "" : "/"), "invocations", "executionSuccessful",
                        findings->n_unreadable == 0, "results", results);
        return json_pack("{s:s, s:s, s:[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run);
}
