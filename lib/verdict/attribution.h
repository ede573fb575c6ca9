/* Attribution: whose a change is. The caller gathers the evidence, and the first rule that applies to it decides. These
 * are pure functions. In all evidence a zeroed Stamp says that there is none of that kind. */
#pragma once

#include "verdict/stamp.h"

/* What is known when a trigger is not as its record says, or has none. */
typedef struct Evidence {
        usec_t now;
        usec_t ctime;
        bool ctime_in_gap;
        bool by_inotify; /* which names no writers */

        /* The file against its record. */
        bool known;    /* there is one */
        bool altered;  /* it has other content, or has become executable */
        bool replaced; /* the record is of an earlier file or directory at this path */
        bool busy;     /* someone has it open for writing */
        bool away;     /* it is an opener's file that is no longer at the path */

        /* What events have told since the last check. */
        int64_t host;  /* the host process that changed it last, or 0 */
        Stamp touched; /* whoever else did anything at this path */

        /* It has just the bytes that our helper was to write there. */
        bool expected;
        Stamp expected_of; /* whose those are */

        bool typed; /* it has just the bytes that an editor said a person had typed */

        /* Its inode. */
        Stamp author;
        bool author_wrote;  /* ... and did not only move it, link it or change its mode */
        bool author_is_new; /* the record does not reflect what they did */

        /* Its surroundings. */
        Stamp moved;       /* moved a directory that brought it here */
        bool moved_in_gap; /* such a directory changed in a gap */
        Stamp recent;      /* was at this path a moment ago, and the record is of another file */
        Stamp pointed;     /* wrote the reference or link that makes it a trigger */
        Stamp shaped;      /* completed the git directory or venv that makes it one */
        Stamp live_run;    /* was live when inotify found its directory */
} Evidence;

/* Whether someone other than the host has touched the file since its record was made. */
bool evidence_has_new_actor(const Evidence *evidence);
/* Whether the file has no history at this path. Only then do the last three of its surroundings count. */
bool evidence_is_of_newcomer(const Evidence *evidence);

/* Always decides. */
Stamp attribute_change(const Evidence *evidence);

/* What is known of one new directive in a change that is the host's by the above. */
typedef struct CopyEvidence {
        usec_t ctime;
        bool host_was_seen; /* writing it */

        /* Who else had the whole file's bytes. */
        Stamp pending, file, made; /* wrote them: as something pending, as any file, as a git object */
        Stamp object;              /* brought them into this repository */
        Stamp pulled;              /* ... into one that the host then fetched from; or had this directive there */
        Stamp fetched;             /* ... into any repository, or checked them out in one */

        usec_t stored;       /* since when this repository has had them from the host, or 0 */
        bool fetched_itself; /* ... by a fetch, and all that it has fetched from is known */

        /* What has been pending in this repository. */
        bool by_checkout; /* the writer was git, or may have been */
        Stamp same_directive;
        Stamp same_script;  /* a script of this name */
        usec_t merge_since; /* ... which counts only if it is later than this */
} CopyEvidence;

/* Only then does it matter how the repository came by the bytes. */
bool copy_may_be_from_git(const CopyEvidence *evidence);
/* False if the directive is the host's own. */
bool attribute_copy(const CopyEvidence *evidence, Stamp *ret);

/* Where pending content stays pending when the host writes it again. */
typedef enum TaintReach {
        REACH_EVERYWHERE, /* a run wrote it */
        REACH_REPOSITORY, /* a run fetched it: here, and in what is copied, cloned or pulled from here */
        REACH_COPIES,     /* a run checked out a blob of the host's: in copies of that file */
} TaintReach;

/* For a file that the host wrote, and for one that a run's git checked out. */
TaintReach reach_of_copy(const CopyEvidence *evidence);
TaintReach reach_of_checkout(const CopyEvidence *evidence);

/* NULL for RULE_NONE. */
const char *attribution_rule_name(AttributionRule rule);
/* A clause that says what the rule found. */
const char *attribution_rule_words(AttributionRule rule);
/* Whether it traces what the host wrote to someone else. */
bool attribution_rule_is_of_copy(AttributionRule rule);
/* RULE_NONE for a name that this release does not know. */
AttributionRule attribution_rule_find(const char *name, size_t length);
