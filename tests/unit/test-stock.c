#include <fcntl.h>
#include <minizip/zip.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/io.h"
#include "inspect/stock-original.h"
#include "inspect/stock.h"
#include "policy/template.h"
#include "syntax/syntax.h"
#include "unit.h"

#define DIGEST "0000000000000000000000000000000000000000000000000000000000000001"
#define RULE "families: python-venv, paths: '*/tool'"

/* clang-format off */
static const struct {
        const char *template, *path, *data;
        bool matches;
} fillings[] = {
        {"V={dir}\n", "/v/bin/a", "V=/v\n", true},
        {"V={dir}\n", "/v w/bin/a", "V='/v w'\n", true},
        {"V=\"{dir}\"\n", "/é (1)/bin/a", "V=\"/é (1)\"\n", true},
        {"V={dir}\n", "/v/bin/a", "V=/w\n", false},
        {"V={dir}\n", "/v/bin/a", "V=/v/w\n", false},
        {"V={dir}\n", "/v w/bin/a", "V=/v w\n", false},
        {"V=\"{dir}\"\n", "/$(x)/bin/a", "V=\"/$(x)\"\n", false},
        {"V='{dir}'\n", "/v:w/bin/a", "V='/v:w'\n", false},
        {"V='{dir}'\n", "/v w/bin/a", "V=''/v w''\n", false},
        {"V={dir}\n", "/a", "V=\n", false},

        {"P=\"({prompt}) \" Q={prompt}\n", "/a", "P=\"((a) b) \" Q='(a) b'\n", true},
        {"P=\"\\\"{prompt}\" Q={prompt}\n", "/a", "P=\"\\\"\" Q=''\n", true},
        {"P='{prompt}' Q='{prompt}'\n", "/a", "P='a' Q='b'\n", false},
        {"P={prompt} x\n", "/a", "P= x\n", false},
        {"P={prompt}\n", "/a", "P=a b\n", false},
        {"P='{prompt}'\n", "/a", "P='`a`'\n", false},
        {"P='{prompt}'\n", "/a", "P='a\nb'\n", false},
        {"P='{prompt}'\n", "/a", "P='\xE2\x80\x99'\n", false},

        {"import x_{name}_y; {name}()", "/a", "import x_a_1_y; a_1()", true},
        {"import x_{name}_y; {name}()", "/a", "import x_a_y; b()", false},
        {"from {module} import x", "/a", "from a.b import x", true},
        {"from {module} import x", "/a", "from a;b import x", false},
        {"{name}{attributes}() {name}{attributes}()", "/a", "a.b.c() a()", true},
        {"{name}{attributes}()", "/a", "a.b(c)()", false},
        {"{{x}} '{prompt}' '{label}' {", "/a", "{{x}} '' 'b' {", true},
        {"python{version} python{version}.", "/a", "python python3.14t.", true},
        {"'{libs}'", "/a", "'../lib/python3.11/site-packages:../lib64/python3.11/site-packages'", true},
        {"'{libs}'", "/a", "'../lib/python3.11/site-packages:../x'", false},
        {"'{libs}'", "/a", "'../lib/python3.11/x'", false},
        {"'{bin}{colon}{empty}' {empty} {bin}", "/a", "'bin:' '' bin", true},
        {"'{bin}'", "/a", "'sbin'", false},

        {"git lfs {file}\n", "/h/pre-push", "git lfs pre-push\n", true},
        {"git lfs {file}\n", "/h/pre-push", "git lfs post-merge\n", false},
        {"git lfs {file}\n", "/h/a;b", "git lfs a;b\n", false},
        {"{program} -h; {program}\n", "/a", "/b/tool -h; /b/tool\n", true},
        {"P={program}\n", "/a", "P='/b c/tool'\n", true},
        {"{program} -h; {program}\n", "/a", "/b/tool -h; /c/tool\n", false},
        {"{program}\n", "/a", "/bin/sh\n", false},
        {"{program}\n", "/a", "/bin/sh /tool\n", false},
        {"{program}\n", "/a", "b/tool\n", false},
        {"{program}\n", "/a", "/usr/../b/tool\n", false},
        {"{program}\n", "/a", "//b/tool\n", false},
        {"{program}\n", "/a", "/./b/tool\n", false},
        {"P=\"{program}\"\n", "/a", "P=\"/$(x)/tool\"\n", false},

        {"M = {literal}\nN = {literal}\n", "/a", "M = {'a': ['/b c', 'd'], 'e': {}}\nN = 'f'\n", true},
        {"M = {literal}\n", "/a", "M = {'a': b()}\n", false},
        {"M = {literal}\n", "/a", "M = [f'{a}']\n", false},
        {"M = {literal}\n", "/a", "M = ['''a']\n", false},
        {"M = {literal}\n", "/a", "M = ['a\\']\n", false},
        {"M = {literal}\n", "/a", "M = {'sitecustomize': '/a'}\n", false},
        {"M = {literal}\n", "/a", "M = [\n", false},
};

static const char *const mistakes[][2] = {
        {"{paths: a}", "needs both families and paths"},
        {"{" RULE ", from: a}", "needs both from and to"},
        {"{" RULE ", quotings: [a]}", "has no %"},
        {"{" RULE ", originals: a}", "no absolute path"},
        {"{" RULE ", heads: a}", "must end with a newline"},
        {"{" RULE ", digests: a}", "SHA256 SIZE"},
        {"{" RULE ", digests: " DIGEST "0 1}", "SHA256 SIZE"},
        {"{" RULE ", digests: '" DIGEST " 9 1:cave'}", "SHA256 SIZE"},
        {"{" RULE ", digests: '" DIGEST " 9 10:dir'}", "SHA256 SIZE"},
        {"{" RULE ", digests: '" DIGEST " 9 2:dir 1:dir'}", "SHA256 SIZE"},
        {"{" RULE ", texts: '{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}"
         "{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}{bin}'}", "more than 32 holes"},
};
/* clang-format on */

static int parse(const char *rule, Policy **ret, char **ret_error) {
        _cleanup_(buffer_done) Buffer text = {0};

        buffer_printf(&text, "stock:\n  tool: %s\n", rule);
        return policy_parse(&(PolicySource){(char *) "overlay", text.data, text.size}, 1, ret, ret_error);
}

static bool is_stock(const char *rule, const char *family, Subject subject) {
        _cleanup_(policy_freep) Policy *policy = NULL;
        _cleanup_(stock_freep) Stock *stock = NULL;
        _cleanup_free_ char *error = NULL;

        ck_assert_msg(parse(rule, &policy, &error) >= 0, "%s", error);
        ck_assert_int_eq(stock_load(policy, &stock), 0);
        subject.family = policy_family(policy, family);
        subject.size = strlen(subject.data);
        return stock_find(stock, &subject, (char[PATH_MAX]){0});
}

static bool is_tool(const char *rule, const char *data) {
        return is_stock(rule, "python-venv", (Subject){.path = "/v/bin/tool", .data = data});
}

START_TEST(holes_take_no_syntax) {
        Filling filling = {
                .path = fillings[_i].path,
                .quotings = (char *[]){(char *) "%", (char *) "'%'", NULL},
                .refused = (char *[]){(char *) "sitecustomize", NULL},
                .programs = (char *[]){(char *) "*/tool", NULL},
        };
        Template template;

        ck_assert_int_eq(template_from_text(fillings[_i].template, &template), 0);
        ck_assert_int_eq(template_matches(&template, &filling, fillings[_i].data, strlen(fillings[_i].data)),
                         fillings[_i].matches);
}
END_TEST

START_TEST(no_byte_can_change) {
        static const char text[] = "V={dir}\nimport {name}\n{name}()\nP='{prompt}' '{prompt}'\n";
        char data[] = "V=/v\nimport ab\nab()\nP='cd' 'cd'\n";
        Filling filling = {.path = "/v/bin/a", .quotings = (char *[]){(char *) "%", NULL}};
        Template template;

        ck_assert_int_eq(template_from_text(text, &template), 0);
        ck_assert(template_matches(&template, &filling, data, sizeof data - 1));
        for (size_t i = 0; i < sizeof data - 1; i++) {
                char right = data[i];

                while ((data[i] = (char) (data[i] + 1)) != right)
                        ck_assert(!template_matches(&template, &filling, data, sizeof data - 1));
                ck_assert(!template_matches(&template, &filling, data, i));
        }
        ck_assert(!template_matches(&template, &filling, data, sizeof data));
}
END_TEST

START_TEST(a_digest_stands_for_its_text) {
        _cleanup_(buffer_done) Buffer rule = {0};
        Digest digest = digest_of("V='' ()\n", 8);
        char hex[DIGEST_TEXT_MAX];

        buffer_printf(&rule, "{" RULE ", digests: '%s 8 3:dir 5:name'}", digest_format(&digest, hex));
        ck_assert(is_tool(rule.data, "V='/v' f()\n"));
        ck_assert(!is_tool(rule.data, "W='/v' f()\n"));
}
END_TEST

START_TEST(a_rule_binds_family_path_head_and_name) {
        static const char rule[] = "{" RULE ", heads: \"#!a\\n#b\\n\", texts: c, shadowing: other}",
                          data[] = "#!a\n#b\nc";

        ck_assert(is_tool(rule, data));
        ck_assert(!is_tool(rule, "c"));
        ck_assert(!is_tool("", data));
        ck_assert(!is_stock(rule, "git-hook", (Subject){.path = "/v/bin/tool", .data = data}));
        ck_assert(!is_stock(rule, "python-venv", (Subject){.path = "/v/bin/tool2", .data = data}));
        ck_assert(!is_stock(rule, "python-venv", (Subject){.path = "/v/bin/tool", .data = data, .shadows = true}));
}
END_TEST

START_TEST(an_overlay_turns_a_built_in_rule_off) {
        Subject pth = {.path = "/v/_virtualenv.pth", .data = "import _virtualenv"};

        ck_assert(is_stock("\n  virtualenv-pth:", "python-startup", pth));
        ck_assert(!is_stock("\n  virtualenv-pth: {paths: '!*'}", "python-startup", pth));
}
END_TEST

START_TEST(a_mistake_is_named) {
        _cleanup_(policy_freep) Policy *policy = NULL;
        _cleanup_free_ char *error = NULL;

        ck_assert_int_eq(parse(mistakes[_i][0], &policy, &error), -EINVAL);
        ck_assert_msg(startswith(error, "overlay:2: ") && strstr(error, mistakes[_i][1]), "%s", error);
}
END_TEST

typedef struct Scratch {
        char dir[32], path[64];
} Scratch;

static void scratch_write(Scratch *scratch, const char *data, size_t size) {
        _cleanup_close_ int fd = -1;

        if (!scratch->dir[0]) {
                *scratch = (Scratch){.dir = "/tmp/handoff-test-XXXXXX"};
                ck_assert_ptr_nonnull(mkdtemp(scratch->dir));
                snprintf(scratch->path, sizeof scratch->path, "%s/original", scratch->dir);
        }
        fd = open(scratch->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
        ck_assert_int_eq(io_write(fd, data, size), 0);
}

static void scratch_done(Scratch *scratch) {
        unlink(scratch->path);
        rmdir(scratch->dir);
}

START_TEST(only_an_original_of_roots_counts) {
        static const char original[] = "x = <<V='@V@' @@>>";
        _cleanup_(buffer_done) Buffer rule = {0}, same_name = {0};
        _cleanup_(scratch_done) Scratch scratch = {0};

        scratch_write(&scratch, original, strlen(original));
        buffer_printf(&rule,
                      "{" RULE ", originals: '%s/*', from: '<<', to: '>>', placeholders: {'@V@': '{dir}', '@@': '@'}",
                      scratch.dir);
        buffer_printf(&same_name, "%s, same_name: true}", rule.data);
        buffer_putc(&rule, '}');
        ck_assert_int_eq(is_tool(rule.data, "V='/v' @"), getuid() == 0);
        ck_assert(!is_tool(same_name.data, "V='/v' @"));

        ck_assert_int_eq(chmod(scratch.dir, 01777), 0);
        ck_assert(!is_tool(rule.data, "V='/v' @"));
        ck_assert_int_eq(chmod(scratch.dir, 0755), 0);
        ck_assert_int_eq(chmod(scratch.path, 0664), 0);
        ck_assert(!is_tool(rule.data, "V='/v' @"));
        ck_assert_int_eq(chmod(scratch.path, 0644), 0);
        ck_assert_int_eq(chown(scratch.path, getuid() ?: 4321, (gid_t) -1), 0);
        ck_assert(!is_tool(rule.data, "V='/v' @"));
}
END_TEST

/* An archive with the one member "a/b". */
static void make_zip(Scratch *scratch, const char *content, size_t size, bool deflated, Buffer *bytes) {
        zipFile zip;

        scratch_write(scratch, "", 0);
        zip = zipOpen(scratch->path, APPEND_STATUS_CREATE);
        ck_assert_ptr_nonnull(zip);
        ck_assert_int_eq(
                zipOpenNewFileInZip(zip, "a/b", NULL, NULL, 0, NULL, 0, NULL, deflated ? Z_DEFLATED : 0, deflated),
                ZIP_OK);
        ck_assert_int_eq(zipWriteInFileInZip(zip, content, (unsigned) size), ZIP_OK);
        ck_assert_int_eq(zipClose(zip, NULL), ZIP_OK);
        ck_assert_int_eq(io_read_file(AT_FDCWD, scratch->path, 1 << 20, bytes), 0);
}

START_TEST(refuses_a_member_that_unpacks_past_the_limit) {
        _cleanup_free_ char *zeros = calloc(1, SYNTAX_HANDWRITTEN_SIZE_MAX + 1);
        _cleanup_(buffer_done) Buffer zip = {0}, content = {0};
        _cleanup_(scratch_done) Scratch scratch = {0};

        make_zip(&scratch, zeros, SYNTAX_HANDWRITTEN_SIZE_MAX + 1, true, &zip);
        ck_assert_int_eq(original_read(scratch.path, "a/b", &content), getuid() == 0 ? -EFBIG : -EPERM);
}
END_TEST

START_TEST(reads_a_member_of_a_wheel) {
        _cleanup_(buffer_done) Buffer zip = {0}, content = {0};
        _cleanup_(scratch_done) Scratch scratch = {0};
        unsigned refused = 0;

        make_zip(&scratch, "again and again and again", 25, _i, &zip);
        ck_assert_int_eq(original_read(scratch.path, "a/b", &content), getuid() == 0 ? 0 : -EPERM);
        ck_assert_str_eq(buffer_string(&content), getuid() == 0 ? "again and again and again" : "");
        ck_assert_int_lt(original_read(scratch.path, "a", &content), 0);

        /* Whichever byte is damaged, nothing is read out of bounds. */
        for (size_t i = 0; i < zip.size; i++) {
                zip.data[i] = (char) ~zip.data[i];
                scratch_write(&scratch, zip.data, zip.size);
                refused += original_read(scratch.path, "a/b", &content) < 0;
                zip.data[i] = (char) ~zip.data[i];
        }
        ck_assert_uint_gt(refused, 0);
}
END_TEST

START_TEST(notices_a_changed_original) {
        _cleanup_(scratch_done) Scratch scratch = {0};
        _cleanup_(policy_freep) Policy *policy = NULL;
        _cleanup_(stock_freep) Stock *stock = NULL;
        _cleanup_(buffer_done) Buffer rule = {0};
        _cleanup_free_ char *error = NULL;
        Subject subject = {.path = "/v/bin/tool"};

        scratch_write(&scratch, "a", 1);
        buffer_printf(&rule, "{" RULE ", originals: '%s'}", scratch.path);
        ck_assert_int_eq(parse(rule.data, &policy, &error), 0);
        ck_assert_int_eq(stock_survey(policy, &stock), 0);
        subject.family = policy_family(policy, "python-venv");
        ck_assert(!stock_is_outdated(stock, &subject));

        scratch_write(&scratch, "ab", 2);
        ck_assert(stock_is_outdated(stock, &subject));
        subject.path = "/v/bin/other";
        ck_assert(!stock_is_outdated(stock, &subject));
}
END_TEST

void unit_add(TCase *tests) {
        tcase_add_loop_test(tests, holes_take_no_syntax, 0, ELEMENTSOF(fillings));
        tcase_add_test(tests, no_byte_can_change);
        tcase_add_test(tests, a_digest_stands_for_its_text);
        tcase_add_test(tests, a_rule_binds_family_path_head_and_name);
        tcase_add_test(tests, an_overlay_turns_a_built_in_rule_off);
        tcase_add_loop_test(tests, a_mistake_is_named, 0, ELEMENTSOF(mistakes));
        tcase_add_test(tests, only_an_original_of_roots_counts);
        tcase_add_test(tests, refuses_a_member_that_unpacks_past_the_limit);
        tcase_add_loop_test(tests, reads_a_member_of_a_wheel, 0, 2);
        tcase_add_test(tests, notices_a_changed_original);
}
