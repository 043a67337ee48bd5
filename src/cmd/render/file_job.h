/* FRAME_READ: the files of a GitOps repository. */
#pragma once

#include "keelson/base/error.h"
#include "keelson/value/span.h"

/* Answers this question and the next ones, until the input ends. */
bool file_job_run(Span question, Error *err);
