"""Score cases with ragas.metrics.collections, in which no call blocks another."""

import asyncio

from job import Case, read_job, write_scores
from openai import AsyncOpenAI
from ragas.cache import DiskCacheBackend
from ragas.embeddings import OpenAIEmbeddings
from ragas.llms import llm_factory
from ragas.metrics.collections import AnswerRelevancy, ContextRecall, Faithfulness


async def main() -> None:
    job = read_job()
    client = AsyncOpenAI(timeout=None)  # A real model may be slow, and the benchmark has its own limit.
    cache = DiskCacheBackend() if job.cache else None
    llm = llm_factory(job.model, client=client, cache=cache)
    faithfulness, recall = Faithfulness(llm=llm), ContextRecall(llm=llm)
    relevancy = AnswerRelevancy(llm=llm, embeddings=OpenAIEmbeddings(client=client, cache=cache))
    slots = asyncio.Semaphore(job.concurrency)

    async def score(case: Case) -> list[float]:
        question, answer, passages = case["query"], case["answer"], case["contexts"]
        async with slots:
            results = [
                await faithfulness.ascore(user_input=question, response=answer, retrieved_contexts=passages),
                await relevancy.ascore(user_input=question, response=answer),
                await recall.ascore(user_input=question, retrieved_contexts=passages, reference=case["reference_answer"]),
            ]
        return [result.value for result in results]

    write_scores(await asyncio.gather(*map(score, job.cases)))


if __name__ == "__main__":
    asyncio.run(main())
