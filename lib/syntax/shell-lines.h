/* Tells a shell script's comments and lone assignments from its code, for sh, dash, bash, ksh and zsh alike.
 *
 * shell.h guesses at what it does not understand, to find as many files as it can. This does the opposite: from the
 * first thing on which those shells could disagree, or that it does not know, all the rest is code. */
#pragma once

#include "syntax/span.h"

typedef enum ShellLineKind {
        SHELL_LINE_CODE,       /* may be several lines, as with a here-document */
        SHELL_LINE_COMMENT,    /* or a blank line */
        SHELL_LINE_ASSIGNMENT, /* "NAME=word" or "export NAME=word", as a whole command outside any other */
} ShellLineKind;

typedef struct ShellLine {
        ShellLineKind kind;
        Span text;         /* with its newline, if it has one */
        Span comment;      /* the part of code that is a comment at its end, with the blanks before it. May be empty. */
        Span name, value;  /* of an assignment. The value has no quotes around it, and may yet hold an expansion. */
        bool names_script; /* it expands $0 or the like */
        bool reads_status; /* it expands $? or the like */
} ShellLine;

/* A negative return ends the reading, and is passed on. */
typedef int (*ShellLineHandler)(const ShellLine *line, void *userdata);

/* Reports every byte of the script once, in order. */
int shell_lines_read(Span script, ShellLineHandler handler, void *userdata);
