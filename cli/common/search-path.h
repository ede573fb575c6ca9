/* Where to look for the programs that the user has installed. */
#pragma once

/* The directories in PATH, in order. Relative ones are left out: they hold whatever the current project does. */
int search_path_list(char ***ret);
