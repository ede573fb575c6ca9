#include "park/rewriter.h"

#include "base/path.h"
#include "base/timing.h"
#include "fs/owner.h"
#include "park/helper-process.h"

void rewriter_done(Rewriter *rewriter) {
        job_done(&rewriter->job);
        memo_done(&rewriter->failures);
}

const char *rewriter_explain(int error) {
        switch (-error) {
        case EBUSY:
                return "another program has the file open";
        case EMLINK:
                return "the file has a second name";
        case EACCES:
        case EPERM:
        case EROFS:
                return "its owner cannot write to the file";
        case ENOSPC:
        case EDQUOT:
                return "the disk is full";
        case EREMOTEIO:
                return "the ledger cannot be written";
        case ENODATA:
                return "an earlier version was not kept";
        case EFBIG:
                return "the file is larger than 8 MiB";
        case ESTALE:
        case ELOOP:
        case ENOENT:
                return "the file keeps changing";
        case ESHUTDOWN:
                return "the daemon is stopping";
        case ENOTCONN:
                return "the helper could not be started";
        default:
                return "the helper failed, or took too long";
        }
}

static Digest failure_key(const char *path, const Digest *from, const Digest *to) {
        Digest parts[] = {digest_of(path, strlen(path)), *from, *to};

        return digest_of(parts, sizeof parts);
}

/* Nothing is written for one user with another's rights, and so nothing in a user's tree with root's. */
static int find_file(Rewriter *rewriter, const char *path, struct stat *st, FileId *ret) {
        if (volumes_stat(rewriter->volumes, path, st, ret) < 0 || !S_ISREG(st->st_mode))
                return -ESTALE;
        if (st->st_uid != owner_of_path(rewriter->volumes, path, st->st_uid))
                return -EACCES;
        return st->st_nlink > 1 ? -EMLINK : st->st_size > JOB_FILE_SIZE_MAX ? -EFBIG : 0;
}

/* `bytes` is NULL for a file that is only to look changed. */
static int start_helper(Rewriter *rewriter, const char *path, const struct stat *st, const FileId *file,
                        const Buffer *bytes) {
        _cleanup_json_ json_t *request =
                json_pack("{s:o, s:I, s:I, s:I, s:o, s:o}", "path", json_from_text(path), "device",
                          (json_int_t) st->st_dev, "inode", (json_int_t) st->st_ino, "uid", (json_int_t) st->st_uid,
                          "sha256", json_from_digest(&rewriter->from), "data",
                          bytes ? json_from_base64(buffer_string(bytes), bytes->size) : json_null());
        Job *job = &rewriter->job;

        if (helper_process_start(job, rewriter->event, rewriter->spawner, rewriter->helper_socket) < 0 ||
            job_send(job, request, -1) < 0) {
                job_done(job);
                return -ENOTCONN;
        }

        path_prefix(path, PATH_MAX, rewriter->path);
        rewriter->deadline = clock_now(rewriter->clock) + JOB_TIMEOUT;
        rewriter->killed = false;
        rewriter->error = -EPIPE;
        *rewriter->pin = (Pin){true, *file, st->st_dev, st->st_ino, .writing = true};
        return 0;
}

static void expect_nothing(Rewriter *rewriter, const Findings *findings) {
        for (size_t i = 0; i < findings->count; i++)
                parked_expect_nothing(rewriter->ledger, findings->slots[i].id);
}

/* Until both versions are on the disk, nothing is touched. */
static int expect(Rewriter *rewriter, const Findings *findings, const Expectation *expectation) {
        int r = 0;

        for (size_t i = 0; r >= 0 && i < findings->count; i++)
                r = parked_expect(rewriter->ledger, &findings->slots[i], expectation);
        return r < 0 || ledger_commit(rewriter->ledger, true) < 0 ? -EREMOTEIO : 0;
}

static int check_idle(Rewriter *rewriter, const Findings *findings, const struct stat *st, usec_t since) {
        bool patient = clock_now(rewriter->clock) < since + VIEWER_PATIENCE;

        if (rewriter->pin->set)
                return -EAGAIN;
        return findings->busy ||
                               loaders_have_open(
                                       rewriter->loaders, st,
                                       patient ? NULL : triggers_family(rewriter->triggers, findings->slots[0].family))
                       ? -EBUSY
                       : 0;
}

int rewriter_rewrite(Rewriter *rewriter, const Findings *findings, const Expectation *expectation,
                     const Approver *approver, usec_t since) {
        const Slot *slot = &findings->slots[0];
        Digest to = digest_of(buffer_string(expectation->bytes), expectation->bytes->size),
               key = failure_key(slot->path, &slot->version.digest, &to);
        const json_t *failure = memo_get(&rewriter->failures, &key);
        struct stat st;
        FileId file;
        int r;

        if (failure || rewriter->closed)
                return failure ? (int) json_integer_value(failure) : -ESHUTDOWN;

        r = find_file(rewriter, slot->path, &st, &file);
        if (r >= 0 && !file_id_equal(&file, &findings->file))
                return -EAGAIN;
        if (r >= 0)
                r = check_idle(rewriter, findings, &st, since);
        if (r < 0)
                return r;

        rewriter->from = slot->version.digest;
        rewriter->to = to;
        rewriter->approver = approver ? *approver : (Approver){0};
        r = expect(rewriter, findings, expectation)
                    ?: start_helper(rewriter, slot->path, &st, &file, expectation->bytes);
        if (r >= 0)
                return -EAGAIN;

        expect_nothing(rewriter, findings);
        memo_put(&rewriter->failures, &key, json_integer(r), clock_now(rewriter->clock));
        return r;
}

/* Returns whether the helper is dead. One that is late is killed, and one that the kernel cannot end is left. */
static bool follow_helper(Rewriter *rewriter, usec_t now) {
        for (;;) {
                _cleanup_json_ json_t *message = NULL;
                int r = job_receive(&rewriter->job, &message);

                if (r < 0)
                        return true;
                if (r == 0)
                        break;
                /* Only its first words come before it has the agent's uid. */
                if (rewriter->pin->helper == 0)
                        rewriter->pin->helper = (pid_t) json_integer_value(json_object_get(message, "pid"));
                else
                        rewriter->error = -(int) (json_integer_value(json_object_get(message, "error")) & 0xFF);
        }

        if (now < rewriter->deadline || rewriter->killed)
                return now >= rewriter->deadline;
        job_kill(&rewriter->job);
        rewriter->killed = true;
        rewriter->deadline = now + JOB_TIMEOUT / 2;
        return false;
}

static void approve(Rewriter *rewriter, Findings *findings) {
        const Approver *approver = &rewriter->approver;
        size_t released = rewriter->reviewer->n_released;

        for (size_t i = 0; i < findings->count; i++)
                reviewer_approve(rewriter->reviewer, &findings->slots[i], approver->uid, false,
                                 lineage_live(rewriter->lineage, approver->pid));
        /* The write has woken its watchers already. */
        while (rewriter->reviewer->n_released > released)
                free(reviewer_take_released(rewriter->reviewer));
}

/* Has what the helper left checked. -EAGAIN to be called again. */
static int conclude(Rewriter *rewriter) {
        _cleanup_(findings_done) Findings findings = {0};
        int r = checker_check(rewriter->checker, rewriter->path, -1, &findings);
        const Digest *now = r >= 0 && findings.count > 0 ? &findings.slots[0].version.digest : NULL;

        if (r == -EAGAIN || r == -EBUSY)
                return -EAGAIN;

        if (now && digest_equal(now, &rewriter->to) && rewriter->approver.pid)
                approve(rewriter, &findings);
        else if (now && digest_equal(now, &rewriter->from)) {
                Digest key = failure_key(rewriter->path, &rewriter->from, &rewriter->to);
                int error = rewriter->error;

                expect_nothing(rewriter, &findings);
                memo_put(&rewriter->failures, &key,
                         json_integer(error == 0 || error == -EAGAIN || error == -EBUSY ? -EIO : error),
                         clock_now(rewriter->clock));
        }
        return 0;
}

/* Returns whether the rewrite is over. */
static bool advance(Rewriter *rewriter, usec_t now) {
        if (rewriter->job.source) {
                if (!follow_helper(rewriter, now))
                        return false;
                job_done(&rewriter->job);
                rewriter->deadline = now + JOB_TIMEOUT / 2;
        }
        if (rewriter->pin->writing && !events_drain(rewriter->events) && now < rewriter->deadline)
                return false;

        rewriter->pin->writing = false;
        rewriter->pin->helper = 0;
        return conclude(rewriter) != -EAGAIN || now >= rewriter->deadline;
}

static void touch_released(Rewriter *rewriter) {
        _cleanup_free_ char *path = reviewer_take_released(rewriter->reviewer);
        struct stat st;
        FileId file;

        rewriter->from = rewriter->to = (Digest){0};
        if (mounts_backend(volumes_mounts(rewriter->volumes), path) == BACKEND_FANOTIFY &&
            find_file(rewriter, path, &st, &file) >= 0)
                (void) start_helper(rewriter, path, &st, &file, NULL);
}

usec_t rewriter_work(Rewriter *rewriter) {
        usec_t now = clock_now(rewriter->clock), expiry = memo_expire(&rewriter->failures, now);

        if (rewriter->pin->set && advance(rewriter, now)) {
                *rewriter->pin = (Pin){0};
                rewriter->count++;
                /* Whoever has waited for the rewriter has this turn. */
                return now;
        }
        if (!rewriter->pin->set && !rewriter->closed && rewriter->reviewer->n_released > 0)
                touch_released(rewriter);

        if (rewriter->pin->set)
                return rewriter->job.source ? rewriter->deadline : now + OPEN_RETRY_MIN;
        return !rewriter->closed && rewriter->reviewer->n_released > 0 ? now : expiry;
}
