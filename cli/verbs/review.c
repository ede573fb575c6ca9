#include "client/item.h"
#include "client/pending.h"
#include "common/format.h"
#include "reject/reject.h"
#include "ui/approve.h"
#include "ui/ask.h"
#include "ui/flags.h"
#include "ui/invocation.h"
#include "ui/item-view.h"
#include "ui/order.h"
#include "ui/selection.h"

/* Around an item: the counter, the note of what was left out, that of a removal, blank lines and the question. */
#define FRAME_ROWS 8
#define ITEM_ROWS_MIN 12
#define CHANGES_MAX 3

typedef struct Review {
        Client client;
        Output out;
        Rejection rejection;
        json_t *selection;
        size_t approved, rejected;
        bool failed;
} Review;

static void review_done(Review *review) {
        json_decref(review->selection);
        rejection_done(&review->rejection);
        client_done(&review->client);
        output_close(&review->out);
}

static void offer(Output *out, char key, const char *rest) {
        output_printf(out, "[");
        output_styled(out, STYLE_BOLD, "%c", key);
        output_printf(out, "]%s", rest);
}

static int ask_decision(Output *out, bool partial, size_t removed, size_t count) {
        int key;

        output_newline(out);
        if (removed > 0 && count == 1)
                output_line(out, "Rejecting removes the file.");
        else if (removed > 0)
                output_line(out, "Rejecting removes %zu of these %zu files.", removed, count);
        if (partial)
                offer(out, 'v', "iew all to approve, ");
        else
                offer(out, 'a', "pprove, ");
        offer(out, 'r', "eject, ");
        offer(out, 's', "kip, ");
        offer(out, 'q', "uit? ");
        key = ask_key(out, "arsvq");

        /* What has not been shown cannot be approved, or filler would be a way to hide a line. */
        return partial && key == 'a' ? 'v' : key;
}

/* The key agrees to the removal that the question named. Any other loss has a question of its own. */
static int reject(Review *review, json_t *item, unsigned losses, size_t removed) {
        Rejection *rejection = &review->rejection;
        int r;

        rejection->agreed = removed > 0 ? LOSS_FILE : 0;
        r = losses & ~rejection->agreed ? reject_confirm(rejection, item) : 0;
        if (r < 0)
                return r == -ECANCELED ? 0 : r;

        r = reject_item(rejection, item);
        review->rejected += r >= 0;
        return r;
}

static int hide(Review *review, const json_t *files) {
        int r = approve_hide(&review->client, files);

        if (r > 0)
                output_line(&review->out, "Hid %s. That trusts nothing: what is made to run by itself is still held.",
                            FORMAT_COUNT(r, "flagged file"));
        return r < 0 ? r : 0;
}

static size_t screen_rows(const Output *out) {
        return out->height > FRAME_ROWS + ITEM_ROWS_MIN ? out->height - FRAME_ROWS : ITEM_ROWS_MIN;
}

/* -ECANCELED to quit, -ESTALE if the item has changed since it was fetched. */
static int decide(Review *review, json_t *item) {
        Output *out = &review->out;
        size_t rows = screen_rows(out);
        unsigned losses;
        size_t removed;
        int key = 'v', r;

        /* An item for which there is no plan can still be approved or skipped. */
        r = reject_preview(&review->rejection, item, &losses, &removed);
        if (r == -ESTALE || r == -ECONNRESET || r == -ETIMEDOUT)
                return r;

        for (; key == 'v'; rows = 0) {
                r = item_view_show_brief(out, &review->client, item, rows);
                if (r < 0)
                        return r;
                key = ask_decision(out, r > 0, removed, item_count(item));
        }

        r = output_flush(out);
        if (r < 0 || key < 0 || key == 'q')
                return -ECANCELED;

        if (key == 'a') {
                r = approve_item(out, &review->client, item, false);
                review->approved += r >= 0;
                /* Its flags were not shown, so they get no approval. */
                r = r ?: hide(review, reply_get(item, "flags"));
        } else if (key == 'r')
                r = reject(review, item, losses, removed);
        return r;
}

static int review_item(Review *review, json_t *listed, size_t index, size_t count) {
        Output *out = &review->out;
        int r = -ESTALE;

        for (unsigned changes = 0; r == -ESTALE && changes <= CHANGES_MAX; changes++) {
                _cleanup_json_ json_t *item = NULL;

                /* An earlier decision, or another terminal, may have settled it. */
                r = output_flush(out) ?: pending_refresh(&review->client, review->selection, listed, &item);
                if (r < 0 || !item || (file_is_flag(item) && !file_is_flag(listed)))
                        return r;

                r = order_members(&review->client, item) ?: item_set_flags_aside(item);
                if (r < 0)
                        return r;

                if (index > 0 || changes > 0)
                        output_newline(out);
                if (changes > 0)
                        output_styled(out, STYLE_ALARM, "It changed while you were looking. This is how it is now:");
                else
                        output_styled(out, STYLE_DIM, "Item %zu of %zu", index + 1, count);
                output_newline(out);

                r = ask_is_possible() ? decide(review, item) : item_view_show_brief(out, &review->client, item, 0);
        }
        return r;
}

/* -ECANCELED to quit. */
static int review_each(Review *review, json_t *items) {
        for (size_t i = 0; i < json_array_size(items); i++) {
                int r = review_item(review, json_array_get(items, i), i, json_array_size(items));

                if (r == -ECONNRESET || r == -ETIMEDOUT || r == -ECANCELED)
                        return r;
                review->failed |= r < 0;
        }
        return 0;
}

static int review_flags(Review *review) {
        _cleanup_json_ json_t *items = NULL, *flags = NULL, *files = json_array();
        Output *out = &review->out;
        int key, r;

        r = output_flush(out) ?: pending_collect(&review->client, review->selection, &items) ?: flags_take(items, &flags) ?: order_items(flags);
        for (size_t i = 0; r >= 0 && i < json_array_size(flags); i++)
                r = item_append_files(json_array_get(flags, i), files);
        if (r < 0 || json_array_size(flags) == 0)
                return r;

        if (out->rows > 0)
                output_newline(out);
        flags_show(out, flags, ask_is_possible() ? screen_rows(out) : 0);
        if (!ask_is_possible())
                return 0;

        output_newline(out);
        offer(out, 'h', "ide them, ");
        offer(out, 'v', "iew each, ");
        offer(out, 'q', "uit? ");
        key = ask_key(out, "hvsq");
        return key == 'h' ? hide(review, files) : key == 'v' ? review_each(review, flags) : 0;
}

static int conclude(Review *review) {
        _cleanup_json_ json_t *left = NULL;
        Output *out = &review->out;
        int r;

        output_newline(out);
        if (!ask_is_possible()) {
                output_line(out, "To decide, run this in a terminal, or use 'handoff approve' and 'handoff reject'.");
                return output_flush(out);
        }

        r = client_collect(&review->client, "Pending", json_incref(review->selection), "files", &left);
        if (r < 0)
                return r;
        output_line(out, "%zu approved, %zu rejected, %zu still pending.", review->approved, review->rejected,
                    json_array_size(left));
        return output_flush(out);
}

static int run(const Invocation *invocation) {
        _cleanup_(review_done) Review review = {.client = CLIENT_INIT};
        _cleanup_json_ json_t *items = NULL, *flags = NULL;
        int r;

        output_open(&review.out, STDOUT_FILENO);
        review.rejection = (Rejection){&review.out, &review.client};
        r = selection_parse(invocation, &review.selection);
        if (r != 0)
                return r;

        r = client_connect(&review.client, invocation->socket)
                    ?: pending_collect(&review.client, review.selection, &items);
        if (r < 0)
                return r;
        if (json_array_size(items) == 0) {
                output_line(&review.out, "%s", selection_nothing(review.selection));
                return output_flush(&review.out);
        }

        r = flags_take(items, &flags) ?: order_items(items) ?: review_each(&review, items) ?: review_flags(&review);
        if (r < 0 && r != -ECANCELED)
                return r;
        return conclude(&review) ?: review.failed;
}

const Verb verb_review = {
        .name = "review",
        .summary = "Go through what is pending, and decide with one key",
        .details =
                "What a command is waiting for comes first, then this project's items, then the most dangerous. Press a to approve, r to reject, s to skip, v to view all of a long change, or q to quit. Flags come last, on one screen, and h hides them. Without a terminal it only shows each item.",
        .options = {OPTIONS_SELECTION},
        .run = run,
};
