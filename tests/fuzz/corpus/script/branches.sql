\set a random_zipfian(1, :parts, 1.5) + permute(random_gaussian(1, 9, 2.5), 7) * -2
\if :a > 3 and not :a is null
SELECT :a AS b, E'\';', $q$;$q$ /* :a */ \; SELECT 1 AS a \gset
\elif case when :a % 2 then hash(:a) >> 3 else least(1.5, random_exponential(1, 9, 2)) end
\sleep :a us
\else
\startpipeline
SELECT (':a');
\syncpipeline
\endpipeline
\endif
