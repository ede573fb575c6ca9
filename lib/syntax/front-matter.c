#include "syntax/front-matter.h"

#include "syntax/span.h"
#include "syntax/yaml-entries.h"

int front_matter_read(const char *data, size_t size, EntryHandler handler, void *userdata, SyntaxError *ret_error) {
        Span text = {data, size};
        const char *end;

        if (size > SYNTAX_HANDWRITTEN_SIZE_MAX)
                return yaml_entries_read(data, size, handler, userdata, ret_error); /* which refuses it */

        span_accept(&text, "\xEF\xBB\xBF");
        text = span_strip(text);
        if (!span_accept(&text, "---"))
                return 0;

        /* To YAML the first line starts a document, so lines keep their numbers. */
        end = memmem(text.data, text.size, "\n---", strlen("\n---"));
        return yaml_entries_read(data, end ? (size_t) (end + 1 - data) : size, handler, userdata, ret_error);
}
