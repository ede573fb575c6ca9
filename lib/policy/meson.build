lib_sources += files(
        'action.c',
        'arena.c',
        'family.c',
        'field.c',
        'glob.c',
        'hole.c',
        'homes.c',
        'match.c',
        'node.c',
        'pattern.c',
        'plain-rules.c',
        'policy.c',
        'programs.c',
        'rule.c',
        'settings.c',
        'shape.c',
        'shell-rules.c',
        'stock-rules.c',
        'template.c',
)

lib_sources += custom_target('builtin-policy', input : policy_files, output : 'builtin.c', capture : true,
                             command : [find_program('embed'), '@INPUT@'])
