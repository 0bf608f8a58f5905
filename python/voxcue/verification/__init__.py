"""Who is talking: back ends, score normalisation, training and scoring."""
