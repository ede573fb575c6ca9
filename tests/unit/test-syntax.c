#include <stdio.h>

#include "base/buffer.h"
#include "policy/shell-rules.h"
#include "syntax/jsonc.h"
#include "syntax/shell.h"
#include "unit.h"

/* Entries are written "key/[index]=value" and joined by "|". The "=" of a string is "#" for a number, "?" for a
 * boolean, "~" for null and "@" for empty. An error is "!LINE". */
typedef struct Case {
        const char *syntax;
        const char *data;
        size_t size;
        const char *expected;
} Case;

#define CASE(syntax, data, expected)                                                                                   \
        { syntax, data, sizeof(data) - 1, expected }
#define BOM "\xEF\xBB\xBF"

/* clang-format off */
static const Case cases[] = {
        CASE("gitconfig", BOM "[Core]\r\n\tFSmonitor = x \r\n", "core/fsmonitor=x"),
        CASE("gitconfig", "[a.B]k\n[a \"B.\\\"c\"] k=1\nk=\nk=2", "a/b/k~|a/B.\"c/k=1|a/B.\"c/k=|a/B.\"c/k=2"),
        CASE("gitconfig", "k = \" a;\" b\\\r\n c\\n\\\\ ; d\n# e\n", "k= a; b c\n\\"),
        CASE("gitconfig", "[core \"fsmonitor\0\"]\nx = y\0z\n", "core/fsmonitor=y"),
        CASE("gitconfig", "[alias \"b.c\0\"]\nx = y", "alias/b/c=y"),
        CASE("gitconfig", "[a]\nk = x\ty\n", "a/k=x y|a/k=x\ty"),
        CASE("gitconfig", "[a]\nk = \"x\n", "!2"),
        CASE("gitconfig", "[a]\nk = \\q\n", "!2"),
        CASE("gitconfig", "[a]\nk ; note\n", "!2"),
        CASE("gitconfig", "\n[]", "!2"),
        CASE("gitconfig", "[a b]", "!1"),
        CASE("gitconfig", "[a \"b\n", "!1"),
        CASE("gitconfig", "[a \"b\" ]", "!1"),
        CASE("gitconfig", "\xEF\xBB[a]", "!1"),

        CASE("settings", "{\"a\": [\"x\"]}", "a/[0]=x"),
        CASE("settings", "[a]\nb = 'x'", "a/b=x"),
        CASE("settings", "a:\n- x", "a/[0]=x"),
        CASE("settings", "#!/bin/sh\na = 'x'", "#!=#!/bin/sh\na = 'x'"),
        CASE("settings", BOM "; a\r\n[b \"c\"]\r\nD = x y\r\n# e\r\nf(\"g\")", "b/D=x y|b/f=\"g\")"),
        CASE("settings", "set -g a=\"b c\"\n!x", "set=-g a=\"b c\"|-g=a=\"b c\"|a=b c|!x=!x"),
        CASE("settings", "Host a\n\tb 'c d'\ne f", "Host=a|Host/b=c d|e=f"),

        CASE("jsonc", BOM "// a\r\n{\"k\": 1, /* b **/ \"\\u006b\": [true, null, {}, -0.5e+1,],}",
             "k#1|k/[0]?true|k/[1]~|k/[2]@|k/[3]#-0.5e+1"),
        CASE("jsonc", "{\"a\\u0000\":\xC2\xA0\"\\ud83d\\ude00\\n//\\ud83d\\u0041\"}",
             "a\xC0\x80=\xF0\x9F\x98\x80\n//\xED\xA0\xBD" "A"),
        CASE("jsonc", " /* nothing */ ", ""),
        CASE("jsonc", "\"alone\"", "=alone"),
        CASE("jsonc", "\xFF\xFE[\0\"\0\x3D\xD8\0\xDE\"\0]\0", "[0]=\xF0\x9F\x98\x80"),
        CASE("jsonc", "\xFE\xFF\0[\0" "1\0]", "[0]#1"),
        CASE("jsonc", "\xFF\xFE/\0*\0{\"a\":1} *\0/\0", "!1"),
        CASE("jsonc", "\xFF\xFE[", "!1"),
        CASE("jsonc", "[\0]\0", "!1"),
        CASE("jsonc", "{// a\r\"k\": 1\n}", "!1"),
        CASE("jsonc", "{// a\xE2\x80\xA8\"k\": 1\n}", "!1"),
        CASE("jsonc", "{\n\"a\": 1\n\"b\": 2}", "!3"),
        CASE("jsonc", "{a: 1}", "!1"),
        CASE("jsonc", "{\"a\" 1}", "!1"),
        CASE("jsonc", "[\"\\x\"]", "!1"),
        CASE("jsonc", "[\"a\n\"]", "!1"),
        CASE("jsonc", "[,]", "!1"),
        CASE("jsonc", "[1.]", "!1"),
        CASE("jsonc", "{} {}", "!1"),
        CASE("jsonc", "/* a", "!1"),

        CASE("toml", BOM "a.\"\\u0062\" . 'c' = 'x' # d\r\n[t]\n[[u]]\nv = [1_0, {w = true}, [], {},\n]\n[u.x]\ny=0\n[[u]]",
             "a/b/c=x|t@|u/[0]/v/[0]#1_0|u/[0]/v/[1]/w?true|u/[0]/v/[2]@|u/[0]/v/[3]@|u/[0]/x/y#0|u/[1]@"),
        CASE("toml", "a = \"\"\"\r\nx\\ \n\n y\\t\r\n\"\"\"\"\"\nb = '''\\'''", "a=xy\t\n\"\"|b=\\"),
        CASE("toml", "a = [0xA_f, 0o7, 0b1, -inf, +1.5E-3, 2000-02-29, 07:32:00.5, 1979-05-31 07:32:00-01:00, 1979-04-30t00:00:00z]",
             "a/[0]#0xA_f|a/[1]#0o7|a/[2]#0b1|a/[3]#-inf|a/[4]#+1.5E-3|a/[5]#2000-02-29|a/[6]#07:32:00.5|"
             "a/[7]#1979-05-31 07:32:00-01:00|a/[8]#1979-04-30t00:00:00z"),
        CASE("toml", "[a.b]\nc = 1\n[a]\nd = 2", "a/b/c#1|a/d#2"),
        CASE("toml", "a = 1\n\"a\" = 2", "!2"),
        CASE("toml", "a = {}\na.b = 2", "!2"),
        CASE("toml", "a = {}\n[a.b]", "!2"),
        CASE("toml", "a.b = 1\n[a]", "!2"),
        CASE("toml", "[a]\n[[a]]", "!2"),
        CASE("toml", "a = 1900-02-29", "!1"),
        CASE("toml", "a = 01", "!1"),
        CASE("toml", "a = { # }\r\n b = 1 # c\n ,\n d = {\n},\n}", "a/b#1|a/d@"),
        CASE("toml", "a = {,}", "!1"),
        CASE("toml", "a = {b = 1\nc = 2}", "!2"),
        CASE("toml", "a = {b\n= 1}", "!1"),
        CASE("toml", "a = [14:15, 2010-02-03 14:15, 2010-02-03T14:15Z, 23:59:60]", "a/[0]#14:15|a/[1]#2010-02-03 14:15|a/[2]#2010-02-03T14:15Z|a/[3]#23:59:60"),
        CASE("toml", "a = 14:15.5", "!1"),
        CASE("toml", "a = [1 2]", "!1"),
        CASE("toml", "a = \"\\ud800\"", "!1"),
        CASE("toml", "\"\\x61\" = \"\\e\\xe9\"", "a=\033é"),
        CASE("toml", "a = \"\\x6\"", "!1"),
        CASE("toml", "a = 'x", "!1"),
        CASE("toml", "a\n", "!1"),
        CASE("toml", "[a\n", "!1"),
        CASE("toml", "\n# \xFF", "!2"),

        CASE("yaml", BOM "a: &x {b: [1, ~, True, 'true', 0o7, .inf, 1x]}\r\nc: {<<: [*x], d: !!str 1}\n---\n---\n- []\n",
             "a/b/[0]#1|a/b/[1]~|a/b/[2]?true|a/b/[3]=true|a/b/[4]#0o7|a/b/[5]#.inf|a/b/[6]=1x|"
             "c/b/[0]#1|c/b/[1]~|c/b/[2]?true|c/b/[3]=true|c/b/[4]#0o7|c/b/[5]#.inf|c/b/[6]=1x|c/d=1|[0]@"),
        CASE("yaml", "a: &k run\n*k : x\n\"r\\x75n\": y\nb: &k z\nc: *k", "a=run|run=x|run=y|b=z|c=z"),
        CASE("yaml", "\xFF\xFE" "a\0:\0 \0b\0", "a=b"),
        CASE("yaml", "a: &x [*x]", "!1"),
        CASE("frontmatter", BOM "---\r\na: b\r\n---\r\nc: [\n---\n", "a=b"),
        CASE("frontmatter", "---\na: b", "a=b"),
        CASE("frontmatter", "a: b\n---\nc: d\n---\n", ""),
        CASE("frontmatter", "---\n\na: *x\n---\n", "!3"),
        CASE("yaml", "\na: *x", "!2"),
        CASE("yaml", "a: !!binary eA==", "!1"),
        CASE("yaml", "[a]: b", "!1"),
        CASE("yaml", "<<: a", "!1"),
        CASE("yaml", "\n# a\xE2\x80\xA8" "b: c", "!2"),
        CASE("yaml", "a: b\n c: d", "!2"),

        CASE("ini", BOM "top\n[A] x\rKey_1 : a\n  b\n\n  # c\n  d\n\nk=e=f\n", "top~|A/key_1=a\nb\n\nd|A/k=e=f"),
        CASE("pipconf", "[global]\n--Index_URL\xC2\xA0= a", "global/index-url=a"),

        CASE("npmrc", "; a\r\"g\\u0069t\" = x ; b\nc[]='\"d\"'\ne\n=f\ng=\\;\\h\n//r/:_t=${T}\n[s]\ni='[1]'\nj='k'",
             "git=x|c=d|e~|g=;\\h|//r/:_t=${T}|s/i=[1]|s/j=k"),
        CASE("npmrc", BOM "[s]\n[t] \ngit=x", "[s]~|[t]~|git=x"),
        CASE("npmrc", "\n'[\"git\"]'=x", "!2"),
        CASE("npmrc", "gi${X?}t=x", "!1"),

        CASE("systemd", BOM "[Service]\r\n ExecStart = a \\\n# b\n c\\\\\njunk\n; d \\\nE=", "Service/ExecStart=a   c\\\\|Service/E="),
        CASE("systemd", "[S]\nA=b\0ExecStart=c", "!2"),
        CASE("systemd", "[S]\n" BOM "ExecStart=c", "!2"),
        CASE("systemd", "[S", "!1"),
        CASE("desktop", "[D]\r\n# a\n\nName[de]=b\\\nExec = c", "D/Name[de]=b\\|D/Exec=c"),
        CASE("desktop", "[D]\nName=a\rExec=b", "!2"),
        CASE("desktop", "[D]\nExec\\\n=b", "!2"),
        CASE("desktop", "[D]\n" BOM "Exec=b", "!2"),

        CASE("env", BOM "# a\nexport A = 'b'\r\nB: c\nC\nD=\"e\nE=f\ng h\"\nF=\nG=\"i\nH=j\\\n k",
             "A=b|B=c|C~|D=e\nE=f\ng h|E=f|F=|G=\"i|H=j\\\n k"),
        CASE("env", "A\n=b", "!2"),
        CASE("env", "set -a\n. ../.env\nA=b", "A=b"),
        CASE("env", "set -a\n'A'=b", "!2"),
        CASE("env", "A=b\rB=c", "!1"),
        CASE("env", "# a\xE2\x80\xA9" "B=c", "!1"),

        CASE("pyvenv", BOM "note\r\n HOME\xC2\xA0= /a=b \n", "home=/a=b"),
        CASE("pyvenv", "home = /usr/bin\r/../../x", "!1"),
        CASE("pth", BOM "# a\n\n/b \rimportc\n /d", "path=/b|path=importc|path= /d|path=/d"),
        CASE("pth", "import\ta.b as c, d; from e import f; __import__('g'); x = 'import \\'h'",
             "import=import\ta.b as c, d; from e import f; __import__('g'); x = 'import \\'h'|module=a.b|module=d|module=e|module=g"),
        CASE("pth", "# a\fimport b", "import=import b|module=b"),
        CASE("start", "# a\n b.c:d \n", "call=b.c:d|module=b.c"),
        CASE("line", "gitdir: a\nb \r\n\n", "line=gitdir: a\nb "),
        CASE("lines", " a\r\n\nb", "line=a|line=b"),

        CASE("sshconfig", "# a\r\n Proxy\"Command\" = nc \"%h\" \r\n=LocalCommand b\0c", "proxycommand=nc \"%h\"|localcommand=b"),
        CASE("sshconfig", "Include 'a b' c\\ d # e", "include=a b|include=c d"),
        CASE("sshconfig", "Match !EXEC \"a b\" exec=c", "match=!EXEC \"a b\" exec=c|match/exec=a b|match/exec=c"),
        CASE("sshconfig", "Match host \"a\"exec b", "match=host \"a\"exec b|match/exec=b"),
        CASE("sshconfig", "Match \"", "match=\""),

        CASE("shell", "#!/usr/bin/env sh\n. \"$(dirname \"$0\")/h\"", "interpreter/absolute=/usr/bin/env|command=sh|command=dirname|source/script=h"),
        CASE("shell", BOM "#! /bin/bash -e\r\n. \"${0%/*}/h\"\r\n", "interpreter/absolute=/bin/bash|source/script=h"),
        CASE("shell", "#!/usr/bin/python3\n./x", "interpreter/absolute=/usr/bin/python3"),
        CASE("shell", "\177ELF ./x", ""),
        CASE("shell", "source ~/a; . $HOME/b; . \"${XDG_CONFIG_HOME:-x}/c\"; . ${U:-~/d}; . \"~/e\"; . ~/a",
             "source/home=a|source/home=b|source/home=.config/c|source/home=d|source/cwd=~/e"),
        CASE("shell", "\"$(git rev-parse --show-toplevel)/x\"; \"$CLAUDE_PROJECT_DIR\"/y", "command=git|run/root=x|run/root=y"),
        CASE("shell", "d=$(cd \"$(dirname -- \"${BASH_SOURCE[0]}\")/..\" && pwd || exit); \"$d/x\"; ./y",
             "command=dirname|run/script=../x|run/cwd=y"),
        CASE("shell", "export d=`dirname $(dirname $(readlink -f $0))`\n$d/x", "command=readlink|command=dirname|run/script=../x"),
        CASE("shell", "$(dirname a/b)/x; $(dirname c)/y; $(dirname ~/..)/z; $(dirname $U)/w", "command=dirname|run/cwd=a/x|run/cwd=y|run/home=../../z"),
        CASE("shell", "sh -e scripts/x; bash -o pipefail y; sh -n z; bash --norc -c './v && w'",
             "command=sh|source/cwd=scripts/x|command=bash|source/cwd=y|run/cwd=v|command=w"),
        CASE("shell", "python3 -W error a.py; python -m b.c; node -r ./d --x e.js", "command=python3|run/cwd=a.py|command=python|command=node|run/cwd=d|run/cwd=e.js"),
        CASE("shell", "A=1 exec env -u B C=2 timeout 5 npx --no -- lint-staged; command -v x",
             "command=env|command=timeout|command=npx|command=lint-staged"),
        CASE("shell", "cd a; ./x; (cd /b; ./y); pushd c; ./z; popd; ./v; cd $U; ./w; cd; ./u",
             "run/cwd=a/x|run/absolute=/b/y|run/cwd=a/c/z|run/cwd=a/v|run/cwd=a/w|run/home=u"),
        CASE("shell", "for f in ~/.{a,b} ~/d/*; do [ -r \"$f\" ] && . \"$f\"; done; for g; do $g; done",
             "source/home=.a|source/home=.b|source/home=d/*"),
        CASE("shell", "case $1 in\n(./p | q) ./x ;;\n*/r) ./y;; esac; ./z", "run/cwd=x|run/cwd=y|run/cwd=z"),
        CASE("shell", "f() { ./x; }\nfunction g { ./y; }\na=(./p\n./q); [[ a && (./r) ]] || ./z; ((s/t)); echo $((u/v))",
             "run/cwd=x|run/cwd=y|run/cwd=z"),
        CASE("shell", "cat <<-'E' 2>./p | ./x # ./q\n\t./r\n\tE\n<./s ./\\\ny &>./t <<<./u\n'./z'\\ \"\\a\"",
             "command=cat|run/cwd=x|run/cwd=y|run/cwd=z \\a"),
        CASE("shell", "source_env ..; source_up; dotenv; dotenv_if_exists e; eval './x'",
             "source/cwd=..|source/cwd=../.envrc|read/cwd=.env|read/cwd=e|run/cwd=x"),
        CASE("shell", "$U/a; ./$1; ./${HOME#x}; ./$'\\n'; ./\001; \"$0\"; a=b; ./${a:?}${a:-c}$ '", "run/cwd=bb$"),
};

/* Each entry's bytes are cut out in turn, and the results joined by "|". */
static const Case cuts[] = {
        CASE("gitconfig", "[a] b=1 ; c\r\n\td = \\\n2\r\ne", "[a]\r\n\td = \\\n2\r\ne|[a] b=1 ; c\r\ne|[a] b=1 ; c\r\n\td = \\\n2\r\n"),
        CASE("gitconfig", BOM "a\nb\n", BOM "b\n|" BOM "a\n"),
        CASE("jsonc", "{\"a\": 1, \"b\": [2], \"c\": 3 }", "{ \"b\": [2], \"c\": 3 }|{\"a\": 1, \"b\": [], \"c\": 3 }|{\"a\": 1, \"b\": [2] }"),
        CASE("toml", " a = 1 # b\nc = [2]\n", "c = [2]\n| a = 1 # b\nc = [2]\n"),
        CASE("ini", "[a]\nb=1\n 2\n\nc=3", "[a]\n\nc=3|[a]\nb=1\n 2\n\n"),
        CASE("systemd", "A=\\\n1\nB=2\n", "B=2\n|A=\\\n1\n"),
        CASE("env", "A='1\n2'\nB=3", "B=3|A='1\n2'\n"),
        CASE("sshconfig", "Host a\nUser b\n", "Host a\nUser b\n|Host a\n"),
};

/* Text that is repeated up to the size limit, and whether that is refused. */
static const struct {
        const char *syntax, *head, *repeated;
        bool refused;
} floods[] = {
        {"jsonc", "", "[", true},
        {"jsonc", "{\"", "k", true},
        {"toml", "a=", "[", true},
        {"toml", "", "a.", true},
        {"toml", "", "[[a]]\n", false},
        {"yaml", "", "[", true},
        {"yaml", "", "- ", true},
        {"yaml", "", "%TAG ! a\n", true},
        {"yaml", "- &a x\n", "- &a y\n- *a\n", false},
        {"gitconfig", "[", "a", true},
        {"gitconfig", "[a]", "k\n", false},
        {"env", "", "A=\"\\\"\n", false},
        {"ini", "a=b\n", "\n", false},
        {"systemd", "", "a\\\n", false},
        {"pth", "import ", "from ", false},
        {"sshconfig", "Match ", "exec ", false},
        {"shell", "", "$(", true},
        {"shell", "", "\"${a:-", true},
        {"shell", "", "`(", true},
        {"shell", "a='eval \"$a\";eval \"$a\"'\n", "eval \"$a\"\n", true},
        {"shell", "a=x\n", "a=$a$a;", true},
        {"shell", "for a in 1 2 3 4 5 6 7 8 9; do ", "./$a$a$a$a$a$a$a$a;", true},
        {"shell", "", "cd a;(b);", true},
        {"shell", "", "<<a ", true},
};
/* clang-format on */

typedef struct Listing {
        const Case *c;
        Buffer text;
        size_t count;
} Listing;

static int list_entry(const Entry *entry, void *userdata) {
        Listing *listing = userdata;

        buffer_puts(&listing->text, listing->count++ > 0 ? "|" : "");
        for (size_t i = 0; i < entry->depth; i++)
                buffer_printf(&listing->text, entry->key[i].is_index ? "%s[%s]" : "%s%s", i > 0 ? "/" : "",
                              entry->key[i].name);
        buffer_putc(&listing->text, "=#?~@"[entry->type]);
        return buffer_append(&listing->text, entry->value, entry->value_size);
}

static int list_cut(const Entry *entry, void *userdata) {
        Listing *listing = userdata;

        return buffer_printf(&listing->text, "%s%.*s%s", listing->count++ > 0 ? "|" : "", (int) entry->offset,
                             listing->c->data, listing->c->data + entry->offset + entry->length);
}

static int list_line(const Entry *entry, void *userdata) {
        return buffer_printf(&((Listing *) userdata)->text, "%u", entry->line);
}

static int list_cut_of_top(const Entry *entry, void *userdata) {
        const Case *c = ((Listing *) userdata)->c;
        Entry top = {0};

        ck_assert_int_eq(jsonc_cut(c->data, c->size, &entry->key[0], &top.offset, &top.length), 0);
        return list_cut(&top, userdata);
}

static int refuse(const Entry *entry, void *userdata) {
        return -ECANCELED;
}

static int ignore(const Entry *entry, void *userdata) {
        return 0;
}

/* The shell reader gets the built-in policy's tools. */
static int read_as(const char *syntax, const char *data, size_t size, EntryHandler handler, void *userdata,
                   SyntaxError *ret_error) {
        _cleanup_(policy_freep) Policy *policy = NULL;

        if (!streq(syntax, "shell"))
                return syntax_find(syntax)(data, size, handler, userdata, ret_error);

        ck_assert_int_eq(policy_parse(NULL, 0, &policy, NULL), 0);
        return shell_read_with(policy_shell_tools(policy), data, size, handler, userdata, ret_error);
}

static void check_listing(const Case *c, EntryHandler handler) {
        /* With no NUL after it, so that a sanitizer sees a read past the end. */
        _cleanup_free_ char *data = memcpy(malloc(c->size), c->data, c->size);
        Listing listing = {.c = c};
        SyntaxError error = {0};
        int r = read_as(c->syntax, data, c->size, handler, &listing, &error);

        if (r != 0) {
                ck_assert_int_eq(r, -EBADMSG);
                ck_assert_ptr_nonnull(error.cause);
                buffer_truncate(&listing.text, 0);
                buffer_printf(&listing.text, "!%u", error.line);
        }
        ck_assert_str_eq(buffer_string(&listing.text), c->expected);
        buffer_done(&listing.text);
}

START_TEST(reads_as_the_loader_does) {
        const Case *c = &cases[_i];

        check_listing(c, list_entry);
        if (c->expected[0] && c->expected[0] != '!')
                ck_assert_int_eq(read_as(c->syntax, c->data, c->size, refuse, NULL, NULL), -ECANCELED);
}
END_TEST

START_TEST(cuts_one_entry) {
        check_listing(&cuts[_i], list_cut);
}
END_TEST

START_TEST(cuts_a_whole_json_member) {
        check_listing(
                &(Case) CASE("jsonc", "{\"a\": {\"b\": 1}, \"a\": [[2]] }", "{ \"a\": [[2]] }|{\"a\": {\"b\": 1} }"),
                list_cut_of_top);
}
END_TEST

START_TEST(counts_lines) {
        check_listing(&(Case) CASE("gitconfig", "[a]\r\nb=\\\n1\n\nc", "25"), list_line);
        check_listing(&(Case) CASE("jsonc", "{/*\n*/\"a\":\n1,\r\n\"b\":[\n2]}", "25"), list_line);
        check_listing(&(Case) CASE("toml", "a='''\n'''\n[b]\n[c]\nd=[\n1]", "136"), list_line);
        check_listing(&(Case) CASE("yaml", "a: 1\n\nb:\n- 2", "14"), list_line);
        check_listing(&(Case) CASE("shell", "a 'b\n'\nsh -c '\n'\n\nc", "136"), list_line);
}
END_TEST

/* A reader that took quadratic time would run into the test's timeout. */
START_TEST(survives_a_flood) {
        _cleanup_(buffer_done) Buffer data = {0};

        buffer_puts(&data, floods[_i].head);
        while (data.size + strlen(floods[_i].repeated) <= SYNTAX_HANDWRITTEN_SIZE_MAX)
                buffer_puts(&data, floods[_i].repeated);
        ck_assert_int_eq(read_as(floods[_i].syntax, data.data, data.size, ignore, NULL, NULL),
                         floods[_i].refused ? -EBADMSG : 0);
}
END_TEST

static void check_refusal(const char *syntax, const Buffer *data, const char *cause) {
        SyntaxError error = {0};

        ck_assert_int_eq(syntax_find(syntax)(data->data, data->size, ignore, NULL, &error), -EBADMSG);
        ck_assert_str_eq(error.cause, cause);
}

START_TEST(bounds_yaml_aliases) {
        _cleanup_(buffer_done) Buffer doubling = {0}, chain = {0};

        buffer_puts(&doubling, "- &a0 x\n");
        buffer_puts(&chain, "- &a0 {}\n");
        for (int i = 1; i < 200; i++) {
                buffer_printf(&doubling, "- &a%d [*a%d, *a%d]\n", i, i - 1, i - 1);
                buffer_printf(&chain, "- &a%d {<<: *a%d}\n", i, i - 1);
        }
        check_refusal("yaml", &doubling, "aliases that expand past 16 MiB");
        check_refusal("yaml", &chain, "merged more than 64 deep");
}
END_TEST

START_TEST(limits_keys_and_files) {
        _cleanup_(buffer_done) Buffer data = {0};

        buffer_printf(&data, "{\"%0*d\": 1}", SYNTAX_KEY_MAX, 0);
        check_refusal("jsonc", &data, "a key longer than 8 KiB");

        buffer_printf(&data, "%*s", (int) SYNTAX_HANDWRITTEN_SIZE_MAX, "");
        check_refusal("toml", &data, "larger than 4 MiB");

        buffer_printf(&data, "%*s", (int) (SYNTAX_SIZE_MAX - SYNTAX_HANDWRITTEN_SIZE_MAX), "");
        for (size_t i = 0; syntax_name(i); i++) {
                check_refusal(syntax_name(i), &data, "larger than 64 MiB");
                ck_assert_int_eq(syntax_find(syntax_name(i))(NULL, 0, refuse, NULL, NULL), 0);
        }
        ck_assert(!syntax_find("xml"));
}
END_TEST

void unit_add(TCase *tests) {
        tcase_add_loop_test(tests, reads_as_the_loader_does, 0, ELEMENTSOF(cases));
        tcase_add_loop_test(tests, cuts_one_entry, 0, ELEMENTSOF(cuts));
        tcase_add_test(tests, cuts_a_whole_json_member);
        tcase_add_test(tests, counts_lines);
        tcase_add_loop_test(tests, survives_a_flood, 0, ELEMENTSOF(floods));
        tcase_add_test(tests, bounds_yaml_aliases);
        tcase_add_test(tests, limits_keys_and_files);
}
