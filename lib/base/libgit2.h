/* libgit2, loaded when it is needed. It brings TLS, SSH and Kerberos libraries with it, so linking it would make each
 * start of a program, and so each shell prompt, several times slower. */
#pragma once

#include <git2.h>

/* clang-format off */
#define LIBGIT2_FUNCTIONS(F) \
        F(libgit2_init) F(error_last) F(diff_buffers) F(merge_file) F(merge_file_result_free) \
        F(odb_new) F(odb_free) F(oid_tostr) \
        F(repository_open_ext) F(repository_wrap_odb) F(repository_set_workdir) F(repository_workdir) \
        F(repository_index) F(repository_free) F(ignore_path_is_ignored) \
        F(index_find) F(index_find_prefix) F(index_free) F(reference_foreach_glob) F(reference_name_to_id) \
        F(revparse_single) F(object_id) F(object_peel) F(object_free) F(commit_parent) F(commit_tree) F(commit_time) \
        F(diff_tree_to_tree) F(diff_num_deltas) F(diff_get_delta) F(diff_free) \
        F(blob_lookup) F(blob_rawcontent) F(blob_rawsize)
/* clang-format on */

typedef struct Git {
#define LIBGIT2_MEMBER(name) __typeof__(git_##name) *(name);
        LIBGIT2_FUNCTIONS(LIBGIT2_MEMBER)
} Git;

/* -ELIBACC, which is logged, if it is not installed. */
int libgit2_load(Git *ret);
/* Its words for its last failure. */
const char *libgit2_error(const Git *git);
