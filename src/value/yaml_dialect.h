/* Two things that Helm's YAML allows and libyaml refuses: \' in double quotes, and a plain scalar
 * that ends in a colon inside a flow collection, as in [http:]. */
#pragma once

#include <yaml.h>

#include "keelson/value/span.h"

/* If the parser has failed on one of those, appends the text with that scalar respelled. */
bool yaml_dialect_respell(Buffer *out, Span text, const yaml_parser_t *parser);
