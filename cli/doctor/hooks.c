#include <stdio.h>

#include "doctor/doctor.h"
#include "hooks/catalog.h"
#include "hooks/setup.h"

static void check_agent(Doctor *doctor, Setup *setup, const char *name, const json_t *agent) {
        int state = setup_examine(setup, name, agent);
        char install[128], mend[192];

        snprintf(install, sizeof install, "sudo handoff agent-hooks install %s", name);
        snprintf(mend, sizeof mend, "correct that, then: %s", install);

        if (state == HOOK_PRESENT)
                doctor_report(doctor, "hooks", SEVERITY_OK, NULL, "%s: present in %s", name, setup->path);
        else if (state == HOOK_MISSING)
                doctor_report(doctor, "hooks", SEVERITY_WARNING, install,
                              "%s: missing from %s, so it is not told what is held", name, setup->path);
        else if (state == HOOK_STALE)
                doctor_report(doctor, "hooks", SEVERITY_WARNING, install, "%s: stale in %s, not what %s would install",
                              name, setup->path, setup->program);
        else if (state == HOOK_OVERRIDDEN)
                doctor_report(doctor, "hooks", SEVERITY_WARNING, "take that setting out", "%s: overridden, since %s",
                              name, setup->problem);
        else if (state == HOOK_UNREADABLE)
                doctor_report(doctor, "hooks", SEVERITY_WARNING, "let the agent's users read that file",
                              "%s: unreadable: %s", name, setup->problem);
        else
                doctor_report(doctor, "hooks", SEVERITY_WARNING, mend, "%s: cannot be installed: %s", name,
                              setup->problem);
}

void doctor_check_hooks(Doctor *doctor, const char *socket) {
        _cleanup_json_ json_t *catalog = NULL;
        const char *name;
        json_t *agent;
        Setup setup;

        if (catalog_load(&catalog) < 0)
                doctor->out_of_memory = true;
        else if (setup_init(socket, &setup) < 0)
                doctor_report(doctor, "hooks", SEVERITY_SKIPPED, "mount /proc", "%s", setup.problem);
        else
                json_object_foreach(catalog, name, agent)
                        check_agent(doctor, &setup, name, agent);
}
