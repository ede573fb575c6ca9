/* Whichever allocation fails, the result is an error or it is right, and never a trigger with fewer directives. */
#include "base/map.h"
#include "base/strv.h"
#include "faults.h"
#include "inspection.h"
#include "protocol/varlink.h"
#include "verdict/marks.h"

/* Does its work, and describes the result in `text`. */
typedef int (*Work)(const void *input, Buffer *text);

static void fail_each_allocation(Work work, const void *input, unsigned stride) {
        _cleanup_(buffer_done) Buffer right = {0};
        unsigned errors = 0;
        bool struck = true;

        ck_assert_int_ge(work(input, &right), 0);
        for (unsigned n = 0; struck; n += stride) {
                _cleanup_(buffer_done) Buffer text = {0};
                int r;

                faults_arm(FAULT_ALLOCATION, n, false);
                r = work(input, &text);
                struck = faults_disarm();
                errors += r < 0;
                ck_assert_msg(r < 0 ? struck : streq(buffer_string(&text), right.data),
                              "allocation %u gives %d and\n%.1500s\nnot\n%.1500s", n, r, text.data, right.data);
        }
        ck_assert_uint_gt(errors, 0);
}

static int use_containers(const void *input, Buffer *text) {
        _cleanup_(strv_freep) char **split = NULL, **copy = NULL, **back = NULL;
        _cleanup_json_ json_t *json = NULL;
        _cleanup_(map_done) Map map = {0};
        int r = strv_from_nulstr("a\0\0\xff", 4, &split);

        r = r < 0 ? r : strv_copy(split, &copy);
        for (int i = 0; i < 40 && r >= 0; i++)
                r = map_put(&map, &i, sizeof i, text);
        json = json_from_strv(copy);
        r = r < 0 ? r : json_to_strv(json, &back);
        return r < 0 ? r : buffer_printf(text, "%zu %s%s%s", map.count, back[0], back[1], back[2]);
}

static int send_message(const void *input, Buffer *text) {
        _cleanup_json_ json_t *sent = json_object(), *received = NULL;
        _cleanup_(buffer_done) Buffer wire = {0};
        int r = json_object_set_new(sent, "data", json_from_base64("bytes", 5));

        r = r < 0 ? r : varlink_put(&wire, sent);
        r = r < 0 ? r : varlink_take(&wire, VARLINK_CALL_MAX, &received);
        return r < 0 ? r : json_to_base64(json_object_get(received, "data"), text);
}

START_TEST(in_containers_and_messages) {
        fail_each_allocation(use_containers, NULL, 1);
        fail_each_allocation(send_message, NULL, 1);
}

typedef struct Trigger {
        const Policy *policy;
        const Subject *subject;
} Trigger;

/* The whole way from a trigger's bytes to the marks that the ledger keeps. */
static int judge(const void *input, Buffer *text) {
        const Trigger *trigger = input;
        _cleanup_(directives_done) Directives found = {0}, received = {0};
        _cleanup_(marks_done) Marks marks = {0}, stored = {0};
        _cleanup_(buffer_done) Buffer packed = {0};
        _cleanup_json_ json_t *json = NULL;
        int r = inspect(NULL, trigger->subject, &found);

        if (r < 0)
                return r;

        json = directives_to_json(&found);
        r = directives_from_json(json, &received);
        r = r < 0 ? r : marks_advance(&(Marks){0}, &received, &(Transition){.stamp.origin = ORIGIN_AGENT}, &marks);
        r = r < 0 ? r : marks_pack(&marks, &packed);
        r = r < 0 ? r : marks_unpack(packed.data, packed.size, &stored);
        r = r < 0 ? r : json_format(json, JSON_COMPACT, text);
        return r < 0 ? r : buffer_printf(text, " %zu", stored.count);
}

static const struct {
        const char *path, *text;
} triggers[] = {
        {".git/config", "[core]\nfsmonitor = ./x.sh\nhooksPath = h\n[include]\npath = more\n[alias]\nst = !sh x\n"},
        {".git/hooks/pre-commit", "#!/bin/sh\nD=$(dirname '$0')\n. '$D/lib.sh'\ncd sub && ./check.sh\n"},
        {".vscode/tasks.json",
         "{'tasks': [{'label': 'a', 'command': './a.sh', 'runOptions': {'runOn': 'folderOpen'}}]}"},
        {".claude/settings.json", "{'hooks': {'Stop': [{'hooks': [{'type': 'command', 'command': 'sh x.sh'}]}]}}"},
        {".venv/lib/python3.11/site-packages/a.pth", "import os; os.system('x')\n../src\n"},
        {".venv/pyvenv.cfg", "home = /home/alice/python\n"},
        {".cargo/config.toml", "[build]\nrustc-wrapper = './w'\n[target.x]\nrunner = ['a', 'b']\n"},
        {".pre-commit-config.yaml",
         "repos:\n- repo: local\n  hooks:\n  - &h {id: a, entry: ./a.sh, language: system}\n  - *h\n"},
        {".npmrc", "script-shell = ./sh\n"},
        {"~/.ssh/config", "Host a\n  ProxyCommand nc %h\nInclude more\n"},
        {"~/.config/systemd/user/a.service", "[Service]\nExecStart=/home/alice/a \\\n b\n"},
};

START_TEST(in_judging_a_trigger) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        _cleanup_free_ char *data = with_quotes(triggers[_i].text);
        const char *name = triggers[_i].path;
        Match matches[MATCHES_MAX];
        char path[PATH_MAX];
        Subject *subject;
        Sample sample;

        path_join(*name == '~' ? HOME : APP, *name == '~' ? name + 2 : name, path);
        ck_assert_uint_gt(policy_match(policy, path, probe_anything, NULL, matches), 0);
        subject = sample_subject(&sample, policy, matches[0].family->name, name);
        subject->data = data;
        subject->size = strlen(data);
        fail_each_allocation(judge, &(Trigger){policy, subject}, 1);
}

static int load_policy(const void *input, Buffer *text) {
        _cleanup_(policy_freep) Policy *policy = NULL;
        _cleanup_free_ char *error = NULL;
        size_t count;
        int r = policy_parse(input, 1, &policy, &error);

        if (r < 0)
                return r;

        policy_families(policy, &count);
        return buffer_printf(text, "%zu %d %zu", count, policy_settings(policy)->strict,
                             strv_length(policy_settings(policy)->sockets));
}

START_TEST(in_loading_the_policy) {
        fail_each_allocation(load_policy, &(PolicySource){"overlay.yaml", "strict: true", 12},
                             getenv("HANDOFF_STRESS") ? 1 : 97);
}

void unit_add(TCase *tests) {
        faults_install();
        tcase_set_timeout(tests, 600);
        tcase_add_test(tests, in_containers_and_messages);
        tcase_add_loop_test(tests, in_judging_a_trigger, 0, ELEMENTSOF(triggers));
        tcase_add_test(tests, in_loading_the_policy);
}
