#include <errno.h>
#include <stdlib.h>

#include "unit.h"

int main(void) {
        Suite *suite = suite_create(program_invocation_short_name);
        TCase *tests = tcase_create("unit");
        SRunner *runner;
        int failed;

        tcase_set_timeout(tests, 120);
        unit_add(tests);
        suite_add_tcase(suite, tests);

        runner = srunner_create(suite);
        srunner_run_all(runner, CK_ENV);
        failed = srunner_ntests_failed(runner);
        srunner_free(runner);
        return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
