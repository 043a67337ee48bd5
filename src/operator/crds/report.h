/* What the CRD phase says in the status and in events. */
#pragma once

#include "keelson/crd/plan.h"
#include "revision/revision.h"

/* Shows the findings and the plan's digest if it is `refused`, and removes them otherwise. */
void crds_report_findings(Reporter *reporter, const CrdPlan *plan, bool refused);
/* Writes the status, if a new revision is about to write a CRD. */
bool crds_report_writing(Reporter *reporter, const Revision *revision, const CrdPlan *plan,
                         Error *err);
/* For a plan that has been carried out. */
void crds_report_done(Reporter *reporter, const Revision *revision, const CrdPlan *plan);
/* The same, but it leaves CRDsReady alone. */
void crds_report_written(Reporter *reporter, const Revision *revision, const CrdPlan *plan);

/* As status.crds.items has it, without the UID. */
Json *crd_step_to_json(const CrdStep *step);
/* Whether status.crds.items differs from what is written. */
bool crds_report_is_unsaved(const Reporter *reporter);
