#nullable disable
using System.Collections;
using Godot;
using GodotCoroutines;
using GodotCoroutines.Unity;

// The scripts of this folder are written as for Unity. Only the using lines, the base class and `this.` differ.
public partial class Guard : Node
{
    public float[] waypoints = { 3f, 0f };
    public float speed = 1f;
    public float x;
    public int laps;

    private Coroutine patrol;

    public void Start()
    {
        patrol = this.StartCoroutine(Patrol());
    }

    public void Alert()
    {
        if (patrol != null)
        {
            this.StopCoroutine(patrol);
            patrol = null;
        }
    }

    IEnumerator Patrol()
    {
        while (true)
        {
            foreach (float waypoint in waypoints)
            {
                yield return WalkTo(waypoint);
                yield return this.StartCoroutine(LookAround());
            }
            laps++;
        }
    }

    IEnumerator WalkTo(float target)
    {
        while (Mathf.Abs(target - x) > 0.01f)
        {
            x += Mathf.Sign(target - x) * speed;
            yield return null;
        }
    }

    IEnumerator LookAround()
    {
        yield return new WaitForSeconds(0.1f);
    }
}
