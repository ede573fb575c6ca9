#include "editors/editors.h"
#include "client/client.h"
#include "doctor/doctor.h"

#define REMEDY "handoff extension install"

void doctor_check_editors(Doctor *doctor) {
        _cleanup_json_ json_t *editors = NULL;
        json_t *editor;
        size_t i;

        doctor->out_of_memory |= editors_find(&editors) < 0;
        json_array_foreach(editors, i, editor) {
                const char *name = reply_text(editor, "name"), *version = reply_text(editor, "version");

                if (!version)
                        doctor_report(doctor, "editors", SEVERITY_WARNING, REMEDY,
                                      "%s lacks the extension, so it shows no hold, and your saves there are held",
                                      name);
                else if (!streq(version, HANDOFF_VERSION))
                        doctor_report(doctor, "editors", SEVERITY_WARNING, REMEDY,
                                      "%s has version %s of the extension, not " HANDOFF_VERSION, name, version);
                else
                        doctor_report(doctor, "editors", SEVERITY_OK, NULL, "%s has the extension", name);
        }
}
