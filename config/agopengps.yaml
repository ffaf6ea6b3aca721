# A tractor with an AgOpenGPS steering board. docs/hardware.md leads through it; merge this into your settings.
base:
  driver: agopengps
  address: board.invalid:8888  # put in yours; as flashed, a board is at 192.168.5.126:8888
gnss:
  x_m: 0.0                  # the antenna, ahead of the rear axle
  y_m: 0.0
steering:
  speed_m_s: 1.5            # the speed at which you will drive
zones:
  reaction_s: 1.5           # the driver must hear the alarm and reach the brake
# relays:
#   address: HOST:502       # a Modbus TCP relay bank for the suction valves
