"""Speech as sound. An engine writes a WAV at a given speed; pitch and volume are put on afterwards."""
