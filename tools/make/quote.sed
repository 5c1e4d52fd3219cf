# Turns each line into a C string literal. The question marks could spell trigraphs.
s/[\\"?]/\\&/g
s/.*/"&\\n"/
