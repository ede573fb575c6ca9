#include "inspection.h"

static json_t *sample_json(void) {
        _cleanup_(policy_freep) Policy *policy = policy_with("");
        _cleanup_(directives_done) Directives list = inspect_text(
                policy, "git-config", ".git/config", "[remote 'o']\nurl=/r\n[core]\npager=\xff\x1b\nhooksPath=h");

        ck_assert_uint_eq(list.count, 3);
        return directives_to_json(&list);
}

START_TEST(json_loses_nothing) {
        _cleanup_json_ json_t *json = sample_json(), *again = NULL;
        _cleanup_(directives_done) Directives list = {0};

        ck_assert_int_eq(directives_from_json(json, &list), 0);
        ck_assert_str_eq(list.items[1].value, "\xff\x1b");
        ck_assert(list.items[2].followed && list.items[2].references[0].directory && list.items[2].line == 5);
        ck_assert(reference_expects(&list.items[0].references[0], "/r/config"));

        again = directives_to_json(&list);
        ck_assert(json_equal(json, again));
}
END_TEST

static void assert_each_member_is_checked(json_t *all, json_t *object) {
        _cleanup_json_ json_t *original = json_copy(object);
        Directives list;
        const char *key;
        json_t *value;

        json_object_foreach(original, key, value) {
                json_object_set_new(object, key, json_object());
                ck_assert_msg(directives_from_json(all, &list) == -EINVAL, "%s of another type", key);
                json_object_del(object, key);
                ck_assert_msg(directives_from_json(all, &list) == -EINVAL, "no %s", key);
                json_object_set(object, key, value);
        }
}

START_TEST(a_worker_s_nonsense_is_refused) {
        _cleanup_json_ json_t *json = sample_json();
        json_t *directive = json_array_get(json, 0), *references = json_object_get(directive, "references");
        Directives list;

        assert_each_member_is_checked(json, directive);
        assert_each_member_is_checked(json, json_array_get(references, 0));
        ck_assert_int_eq(directives_from_json(directive, &list), -EINVAL);

        while (json_array_size(references) < REFERENCES_MAX)
                json_array_append(references, json_array_get(references, 0));
        ck_assert_int_eq(directives_from_json(json, &list), -EINVAL);

        json_array_clear(references);
        json_object_set_new(directive, "offset", json_integer(-1));
        ck_assert_int_eq(directives_from_json(json, &list), -EINVAL);
}
END_TEST

void unit_add(TCase *tests) {
        tcase_add_test(tests, json_loses_nothing);
        tcase_add_test(tests, a_worker_s_nonsense_is_refused);
}
