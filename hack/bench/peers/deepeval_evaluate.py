"""Score cases with deepeval's evaluate(), with no call for a closing reason."""

from typing import Any

from deepeval import evaluate
from deepeval.evaluate import AsyncConfig, CacheConfig, DisplayConfig, ErrorConfig
from deepeval.metrics import AnswerRelevancyMetric, ContextualRecallMetric, FaithfulnessMetric
from deepeval.models import OpenAIModel
from deepeval.test_case import LLMTestCase
from job import read_job, write_scores
from openai import DefaultAsyncHttpxClient


def main() -> None:
    job = read_job()
    # Left alone, deepeval builds a client and its TLS context for every call.
    model = OpenAIModel(model=job.model, async_http_client=DefaultAsyncHttpxClient())
    metrics: list[Any] = [kind(model=model, include_reason=False) for kind in (FaithfulnessMetric, AnswerRelevancyMetric, ContextualRecallMetric)]
    cases = [
        LLMTestCase(input=c["query"], actual_output=c["answer"], expected_output=c["reference_answer"], retrieval_context=c["contexts"])
        for c in job.cases
    ]
    result = evaluate(
        cases,
        metrics,
        async_config=AsyncConfig(max_concurrent=job.concurrency),
        display_config=DisplayConfig(show_indicator=False, print_results=False, inspect_after_run=False),
        cache_config=CacheConfig(write_cache=job.cache, use_cache=job.cache),
        # One endless reply of a real model would end the count. With the mock, a missing score fails the check.
        error_config=ErrorConfig(ignore_errors=True),
    )
    by_name = [{data.name: data.score for data in test.metrics_data} for test in result.test_results]
    write_scores([[scores[metric.__name__] for metric in metrics] for scores in by_name])


if __name__ == "__main__":
    main()
