#include "inspect/mention.h"

#include "base/path.h"
#include "base/strv.h"
#include "policy/glob.h"

/* What stands around a path in Vim script, Lua and Lisp. */
#define WORD_ENDS " \t\r\"'()[]<>|,;="

bool mention_is_in(Span span, char *const *texts) {
        STRV_FOREACH(text, texts)
                if (memmem(span.data, span.size, *text, strlen(*text)))
                        return true;
        return false;
}

/* Takes the text up to one of `ends` off `rest`, and that byte too. */
static Span take_until(Span *rest, const char *ends) {
        Span taken = {rest->data, span_find(*rest, ends)};

        *rest = span_from(*rest, taken.size + (taken.size < rest->size));
        return taken;
}

static int follow_word(Referrer *referrer, Directive *directive, const Referral *referral, Span word) {
        bool in_home = span_accept(&word, "$HOME/") || span_accept(&word, "${HOME}/");
        char path[PATH_MAX];

        if (word.size == 0 || word.size + sizeof "~/" > sizeof path)
                return 0;

        *(char *) mempcpy(stpcpy(path, in_home ? "~/" : ""), word.data, word.size) = 0;
        return globs_match(referral->words, path, false) ? refer_by_template(referrer, directive, referral, path) : 0;
}

int mention_follow(Referrer *referrer, Directive *directive, const Referral *referral) {
        Span rest = {referrer->subject->data, referrer->subject->size};
        int r = 0;

        if (!referral->words)
                return mention_is_in(rest, referral->text) ? refer_by_template(referrer, directive, referral, ".") : 0;

        while (r >= 0 && rest.size > 0) {
                Span line = take_until(&rest, "\n");

                if (strv_length(referral->text) > 0 && !mention_is_in(line, referral->text))
                        continue;
                while (r >= 0 && line.size > 0)
                        r = follow_word(referrer, directive, referral, take_until(&line, WORD_ENDS));
        }
        return r;
}
