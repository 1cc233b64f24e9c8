-- Format 1 took 13 bytes a score. No packed scores have that length.
UPDATE results SET scores = pack_scores(scores)
WHERE length(scores) = 13 * (SELECT json_array_length(plan, '$.metrics') FROM runs WHERE id = results.run);
