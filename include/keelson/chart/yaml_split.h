/* Cutting text into documents at its "---" lines, before any of it is read as YAML. */
#pragma once

#include "keelson/value/span.h"

/* Walk the documents of a template's output: the first gives `rest`, and the second takes documents
 * off it until it returns false. As in Helm, any line that starts with "---" divides. A document
 * loses the space at its start and keeps that at its end; one of space alone is left out. */
Span yaml_split_start_rendered(Span text);
bool yaml_split_next_rendered(Span *rest, Span *document);

/* For a file of crds/ or a stored manifest. Takes the lines up to the next "---", without the last
 * newline. What follows the dashes on their line is a comment, or else starts the next document. */
Span yaml_split_next_in_stream(Span *rest);
