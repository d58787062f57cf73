/* What a review found, as a mail and at the head of its page. */
#ifndef PARTBENCH_REPORT_REVIEW_TEXT_H
#define PARTBENCH_REPORT_REVIEW_TEXT_H

#include "analysis/analysis.h"
#include "report/document.h"

/* It gives up detail until its text has at most 60 lines. */
void review_text_mail(Document *document, const Analysis *analysis);
void review_text_page(Document *document, const Analysis *analysis);

#endif
