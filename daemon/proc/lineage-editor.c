#include "proc/lineage-internal.h"

#include "policy/programs.h"

static bool is_editor_itself(const Task *task) {
        return task && task->process.origin == ORIGIN_MIXED && task->process.extension == EXTENSION_NONE;
}

static bool is_extension_host(const Task *task) {
        return task && !task->run && task->process.extension == EXTENSION_HOST;
}

static void make_extensions(Task *task, const char *editor) {
        task_set_origin(task, ORIGIN_MIXED, editor);
        task->process.extension = EXTENSION_STARTED;
        task->lasting = true;
}

/* Terminals are started by a sibling of the extension host. */
static bool starts_expected_terminal(const Lineage *lineage, const Task *task) {
        const Task *editor = is_editor_itself(task) ? table_find(lineage, task->parent) : NULL;

        return editor && editor->terminal_for && is_extension_host(table_find_alive(lineage, editor->terminal_for));
}

void editor_inherit(Lineage *lineage, Task *child, const Task *parent) {
        if (is_extension_host(parent) || starts_expected_terminal(lineage, parent))
                make_extensions(child, parent->process.name);
        else if (parent->process.extension != EXTENSION_NONE)
                child->process.extension = EXTENSION_STARTED;
}

/* A look at /proc may have found the child first, when it was not yet known whether its parent is a tool. */
void editor_note_fork(Task *child, const Task *parent) {
        child->events = 1;
        if (!parent || parent->process.extension < EXTENSION_TOOL || child->run)
                return;

        if (parent->process.origin == ORIGIN_MIXED && parent->lasting && child->process.origin == ORIGIN_HOST)
                make_extensions(child, parent->process.name);
        else if (parent->process.origin == ORIGIN_HOST && child->process.origin == ORIGIN_MIXED) {
                task_set_origin(child, ORIGIN_HOST, NULL);
                child->lasting = false;
        }
}

void editor_note_exec(Lineage *lineage, Task *task) {
        const Task *parent = table_find(lineage, task->parent);

        task->events += task->events == 1 || task->events == 2;
        if (task->process.extension == EXTENSION_TOOL && !task->run)
                make_extensions(task, parent ? parent->process.name : NULL);
}

/* A shell can set any marker and then turn into the tool, which takes a second exec. If we look too late to see the
 * shell, the event for that exec is still to come, and comes before any that the tool causes. */
static bool is_tool(Lineage *lineage, const Task *task) {
        return task->events == 2 && is_extension_host(table_find(lineage, task->parent)) &&
               policy_is_extension_tool(lineage->policy, task->process.exe) &&
               image_has_marker(task->process.pid, policy_extension_markers(lineage->policy));
}

void editor_recognise(Lineage *lineage, Task *task) {
        if (task->process.extension == EXTENSION_HOST)
                task->process.extension = EXTENSION_NONE;

        if (is_editor_itself(task) && policy_is_extension_host(lineage->policy, task->process.exe, task->process.argv))
                task->process.extension = EXTENSION_HOST;
        else if (is_tool(lineage, task)) {
                task_set_origin(task, ORIGIN_HOST, NULL);
                task->process.extension = EXTENSION_TOOL;
                task->lasting = false;
        }
}

void lineage_expect_terminal(Lineage *lineage, pid_t host, bool expected) {
        const Task *task = table_find_alive(lineage, host);
        Task *editor = task ? table_find(lineage, task->parent) : NULL;

        if (is_editor_itself(editor) && (expected || editor->terminal_for == host))
                editor->terminal_for = expected ? host : 0;
}

void lineage_mark_terminal(Lineage *lineage, pid_t pid, uid_t uid) {
        const Task *shell = table_find_alive(lineage, pid),
                   *starter = shell ? table_find(lineage, shell->parent) : NULL;

        if (!is_editor_itself(starter) || starter->process.uid != uid)
                return;

        MAP_FOREACH(node, &lineage->tasks) {
                Task *task = node->value;

                if (task->process.origin == ORIGIN_HOST && task_descends_from(lineage, task, shell))
                        make_extensions(task, starter->process.name);
        }
}
