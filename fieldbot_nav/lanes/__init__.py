"""From a road mask to the lane in metres, and from that to steering."""
